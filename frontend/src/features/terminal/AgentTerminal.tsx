import { isInTurn } from "@/state/agentFacts";
import { TerminalView, type TerminalHandle } from "@/state/terminal/TerminalView";
import { useMarkRead } from "@/state/useMarkRead";
import { IconButton } from "@/ui/Button";
import { Segments } from "@/ui/Segments";
import type { Agent, Terminal } from "@sdk";
import clsx from "clsx";
import { History, Search, SquareTerminal } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { EndBar } from "./EndBar";
import { describeExit } from "./facts";

type View = "terminal" | "turns";

const views = [
  { value: "terminal" as const, label: "Live", Icon: SquareTerminal },
  { value: "turns" as const, label: "Turns", Icon: History },
];

/** A terminal agent's program, in place of a conversation. Its turns, with their changes and rewinds, are one click away. */
export function AgentTerminal({ agent, turns }: { agent: Agent; turns: ReactNode }) {
  const [chosen, setChosen] = useState<View>();
  const terminal = useRef<TerminalHandle>(null);
  // The turns hold the setup's progress, and its request for approval.
  const view =
    chosen ??
    (agent.checkouts.some(({ setup }) => setup === "all") && agent.status === "needs_you" ? "turns" : "terminal");
  useMarkRead(agent);

  const renderEnd = (ended: Terminal) =>
    !isInTurn(agent) &&
    !agent.discarded && (
      <EndBar
        terminal={ended}
        text={
          agent.error && agent.error.code !== "harness_failed"
            ? agent.error.message
            : describeExit("program", ended.exit)
        }
        restartLabel={agent.program ? "Restart" : "Run again"}
        onRestart={() => terminal.current?.focus()}
      />
    );
  const waits = agent.status === "needs_you";
  const note =
    waits || agent.status === "starting" ? agent.activity : "Spinney cannot approve its actions or limit its spending.";
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <div className="flex flex-none items-center gap-3 py-2 pr-2 pl-3">
        <Segments label="Show" value={view} segments={views} onChange={setChosen} />
        <p
          dir="auto"
          title={note}
          className={clsx("min-w-0 flex-1 truncate text-small", waits ? "font-medium text-needs-you" : "text-faint")}
        >
          {note}
        </p>
        {view === "terminal" && (
          <IconButton small icon={Search} label="Find in the terminal" onClick={() => terminal.current?.find()} />
        )}
      </div>
      {view === "turns" ? (
        turns
      ) : (
        <section aria-label="The agent’s terminal" className="mb-3 flex min-h-0 flex-1 flex-col border-y">
          <TerminalView id={agent.id} label="The agent’s terminal" handle={terminal} renderEnd={renderEnd} />
        </section>
      )}
    </div>
  );
}
