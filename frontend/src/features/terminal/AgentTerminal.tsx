import { isInTurn } from "@/state/agentFacts";
import { ArtifactsButton } from "@/state/artifacts/ArtifactsButton";
import { TerminalView } from "@/state/terminal/TerminalView";
import { useMarkRead } from "@/state/useMarkRead";
import { IconButton } from "@/ui/Button";
import { Segments } from "@/ui/Segments";
import type { Agent, Terminal } from "@sdk";
import clsx from "clsx";
import { History, Search, SquareTerminal } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { EndBar } from "./EndBar";
import { describeExit, noteOn } from "./facts";
import { useWayIn } from "./useWayIn";
import { useWantedView, type View } from "./wantedView";

const views = [
  { value: "terminal" as const, label: "Live", Icon: SquareTerminal },
  { value: "turns" as const, label: "Turns", Icon: History },
];

/** A terminal agent's program, in place of a conversation. Its turns, with their changes and rewinds, are one click away. */
export function AgentTerminal({ agent, turns }: { agent: Agent; turns: ReactNode }) {
  const [chosen, setChosen] = useState<View>();
  const { wayIn, doorway } = useWayIn();
  const wanted = useWantedView(({ agentId, view }) => (agentId === agent.id ? view : undefined));
  const show = useEffectEvent((view: View) => {
    useWantedView.setState({ agentId: undefined });
    setChosen(view);
    if (view === "terminal") wayIn.enter(agent.id);
  });
  useEffect(() => {
    if (wanted) queueMicrotask(() => show(wanted));
  }, [wanted]);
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
        onRestart={() => wayIn.enter(agent.id)}
      />
    );
  const waits = agent.status === "needs_you";
  const note = noteOn(agent);
  return (
    <div className="@container flex min-h-0 flex-1 flex-col">
      {doorway}
      <div className="flex flex-none flex-wrap items-center justify-between gap-x-3 gap-y-1.5 py-2 pr-2 pl-3">
        <Segments label="Show" value={view} segments={views} onChange={setChosen} />
        <ArtifactsButton agentId={agent.id} />
        <p
          dir="auto"
          title={note}
          className={clsx(
            "min-w-0 flex-1 line-clamp-2 text-small leading-tight wrap-anywhere @max-sm:order-last @max-sm:line-clamp-1 @max-sm:basis-full",
            waits ? "font-medium text-needs-you" : "text-faint",
          )}
        >
          {note}
        </p>
        {view === "terminal" && <IconButton small icon={Search} label="Find in the terminal" onClick={wayIn.find} />}
      </div>
      {view === "turns" ? (
        turns
      ) : (
        <section aria-label="The agent’s terminal" className="mb-3 flex min-h-0 flex-1 flex-col border-y">
          <TerminalView id={agent.id} label="The agent’s terminal" handle={wayIn.handle} renderEnd={renderEnd} />
        </section>
      )}
    </div>
  );
}
