import { TerminalView } from "@/state/terminal/TerminalView";
import type { ScriptRun } from "@sdk";
import clsx from "clsx";

interface ScriptLogProps {
  name: string;
  run: ScriptRun;
  shown: boolean;
  underPage: boolean;
}

export function ScriptLog({ name, run, shown, underPage }: ScriptLogProps) {
  return (
    <div className={clsx("flex min-h-0 flex-col", underPage ? "h-1/3 flex-none border-t" : "flex-1")}>
      <TerminalView id={run.terminal} label={`Log of ${name}`} shown={shown} />
      {run.reason && <p className="flex-none border-t bg-inset px-3 py-2 text-small text-soft">{run.reason}</p>}
    </div>
  );
}
