import { isBusy, isInTurn } from "@/state/agentFacts";
import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { announce } from "@/state/operations";
import { useOnFocus } from "@/state/useOnFocus";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Problem } from "@/ui/Problem";
import { among } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { useState } from "react";
import { ChangedFiles } from "./ChangedFiles";
import { conversationEffect } from "./rewound";

const notes = { added: "comes back", deleted: "is removed" };

export function RewindDialog({ agent, turn, onClose }: { agent: Agent; turn: number; onClose: () => void }) {
  const inTurn = isInTurn(agent) || isBusy(agent); // or overseeing work that would be merged
  const preview = useQuery({
    queryKey: ["rewind", agent.id, turn, inTurn],
    queryFn: () => api().previewRewind(agent.id, turn),
    gcTime: 0,
  });
  useOnFocus(() => void preview.refetch());
  const [keepForeign, setKeepForeign] = useState(false);
  // Stopping is a step of its own, so that the preview shows all that the turn had done by then.
  const stop = useMutation({ mutationFn: () => stored(api().stopAgent(agent.id)) });
  const rewind = useMutation({
    mutationFn: (conversation: boolean) => api().rewind(agent.id, { turn, conversation, keepForeign }),
    onSuccess: ({ operation }) => {
      announce(operation);
      onClose();
    },
  });
  const { files: differing = [], ranges = [], foreign = [], warnings = [] } = preview.data ?? {};
  const isForeign = among(foreign);
  const files = keepForeign ? differing.filter((file) => !isForeign(file)) : differing;
  const effect = conversationEffect(agent, turn);
  const ready = preview.isSuccess && !rewind.isPending && !inTurn;

  return (
    <Dialog
      wide
      title={turn > 0 ? `Rewind to after turn ${turn}` : "Rewind to before the first turn"}
      description="The files go back to how they were then. What they hold now is saved first, so you can undo this."
      onClose={onClose}
      busy={rewind.isPending}
      actions={
        <>
          {inTurn && (
            <Button
              icon={Square}
              className="mr-auto *:size-2.5 *:fill-current"
              disabled={stop.isPending}
              onClick={() => stop.mutate()}
            >
              Stop the turn first
            </Button>
          )}
          <Button onClick={onClose}>{rewind.isPending ? "Hide" : "Cancel"}</Button>
          <Button disabled={!ready || !effect} onClick={() => rewind.mutate(true)}>
            Rewind files and conversation
          </Button>
          <Button look="primary" disabled={!ready || files.length === 0} onClick={() => rewind.mutate(false)}>
            Rewind files
          </Button>
        </>
      }
    >
      <Problem error={preview.error ?? rewind.error ?? stop.error} />
      {preview.isPending && <Loading label="Loading the preview" />}
      <Warnings warnings={warnings} />
      {foreign.length > 0 && (
        <LabelledCheckbox
          checked={keepForeign}
          onChange={setKeepForeign}
          label={`Leave out the ${count(foreign.length, "file")} that may not be this agent's`}
        />
      )}
      {files.length > 0 && <ChangedFiles agent={agent} files={files} ranges={ranges} foreign={foreign} notes={notes} />}
      {preview.isSuccess && differing.length === 0 && <p>The files are already as they were then.</p>}
      {preview.isSuccess && effect && <p className="text-soft">If you rewind the conversation too, {effect}</p>}
    </Dialog>
  );
}
