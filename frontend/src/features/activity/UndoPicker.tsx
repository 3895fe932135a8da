import { api } from "@/state/connection";
import { readableSummary, reversal } from "@/state/operationFacts";
import { undoOperation } from "@/state/operations";
import { Age } from "@/ui/Age";
import { ListDialog } from "@/ui/ListDialog";
import { foldText, matchWords, wordsOf } from "@/ui/matching";
import { toastOnFailure } from "@/ui/toasts";
import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";

const useChoosing = create(() => false);

export function chooseOperation(): void {
  useChoosing.setState(true, true);
}

/** The latest operations that can be undone, so that the user sees which one Enter takes back. */
export function UndoPicker() {
  return useChoosing() && <Operations />;
}

function Operations() {
  const [typed, setTyped] = useState("");
  const { data, error, isPending } = useQuery({
    queryKey: ["operations-to-undo"],
    queryFn: async () => (await api().operations({ limit: 50 })).operations,
    gcTime: 0,
  });
  const choices = (data ?? [])
    .filter(({ state, expired, automatic }) => state === "done" && !expired && !automatic)
    .filter((operation) => matchWords(foldText(readableSummary(operation)), wordsOf(typed)))
    .map((operation) => ({
      id: operation.id,
      run: () => toastOnFailure("Could not undo", undoOperation(operation)),
      content: (
        <>
          <span className="min-w-0 flex-1 truncate">{readableSummary(operation)}</span>
          <span className="flex-none text-small text-soft">{reversal(operation)}</span>
          <Age time={operation.createdAt} className="flex-none text-small text-faint" />
        </>
      ),
    }));
  return (
    <ListDialog
      title="Undo an operation"
      placeholder="Undo…"
      icon={Undo2}
      typed={typed}
      onTyped={setTyped}
      groups={[{ choices }]}
      error={error}
      empty={isPending ? "Looking…" : typed ? "No recent operation matches." : "There is no operation to undo."}
      onClose={() => useChoosing.setState(false, true)}
    />
  );
}
