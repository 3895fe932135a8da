import { openDialog } from "@/state/dialogs";
import { describePayer, describeState } from "@/state/harnessFacts";
import { useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import type { Harness } from "@sdk";
import { CircleCheck, Cpu, KeyRound, Trees } from "lucide-react";

/** Spinney's own harness, with the two ways to give it a model. */
export function BuiltinCard({ harness }: { harness: Harness }) {
  const model = useSettings().data?.defaultModel ?? "";
  const ready = harness.state === "ready";
  return (
    <div
      role="group"
      aria-label={harness.label}
      className="flex flex-wrap items-center gap-x-4 gap-y-2 card px-3.5 py-3"
    >
      <div className="min-w-56 flex-1">
        <p className="flex items-center gap-2">
          {ready ? <CircleCheck className="text-done" /> : <Trees className="text-faint" />}
          <span className="font-medium">{harness.label}</span>
          {ready && <span className="text-small text-done">{describeState(harness)}</span>}
        </p>
        <p className="pl-[22px] text-small text-soft wrap-anywhere">
          {ready ? model || describePayer(harness) : "Spinney’s own, with nothing to install."}
        </p>
      </div>
      <div className="flex gap-1.5">
        <Button icon={KeyRound} onClick={() => openDialog({ kind: "paste-key" })}>
          Paste a key
        </Button>
        <Button icon={Cpu} onClick={() => openDialog({ kind: "local-model" })}>
          Use a local model
        </Button>
      </div>
    </div>
  );
}
