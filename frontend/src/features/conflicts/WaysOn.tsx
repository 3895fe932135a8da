import { usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import type { Agent, Apply, Conflict } from "@sdk";
import { ChevronsLeftRight, ListChecks, MessageSquare, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { sideOf, withMarkers, withSides, type Picks } from "./sides";

interface WaysOnProps {
  agent: Agent;
  conflicts: Conflict[];
  picks: Picks;
  onApply: (apply: Apply) => void;
  onAsk: () => void;
}

export function WaysOn({ agent, conflicts, picks, onApply, onAsk }: WaysOnProps) {
  const pending = usePendingAction(agent.id);
  const [sides, markers] = [withSides(conflicts, picks), withMarkers(conflicts, picks)];
  const unpicked = conflicts.filter((conflict) => !sideOf(picks, conflict));
  const picked = conflicts.length - unpicked.length;
  return (
    <div className="grid grid-cols-3 gap-3">
      <Way
        icon={MessageSquare}
        title="Ask the agent"
        text="It merges your version in its own worktree. Review the result, then apply again."
      >
        <Button look={picked === 0 ? "primary" : "plain"} busy={pending !== undefined} onClick={onAsk}>
          Ask the agent to resolve
        </Button>
      </Way>
      <Way
        icon={ListChecks}
        title="Pick a side for each file"
        text="That side wins where the two clash. Both sides’ other changes are kept."
      >
        <Button
          look={sides ? "primary" : "plain"}
          disabled={!sides}
          busy={pending !== undefined}
          onClick={() => sides && onApply(sides)}
        >
          Apply these sides
        </Button>
        <span role="status" className="text-small text-faint">
          {pending === "apply" ? "Applying…" : `${picked} of ${conflicts.length} picked`}
        </span>
      </Way>
      <Way icon={ChevronsLeftRight} title="Settle it in your editor" text={aboutMarkers(conflicts, unpicked)}>
        <Button disabled={!markers} busy={pending !== undefined} onClick={() => markers && onApply(markers)}>
          Apply with markers
        </Button>
      </Way>
    </div>
  );
}

function aboutMarkers(conflicts: Conflict[], unpicked: Conflict[]): string {
  if (!conflicts.some(({ markable }) => markable)) return "Conflict markers cannot show this kind of conflict.";
  const waiting = unpicked.filter(({ markable }) => !markable).length;
  if (waiting > 0)
    return `First pick a side for the ${waiting > 1 ? count(waiting, "file") : "file"} that conflict markers cannot show.`;
  return "Both versions are written into your files, between conflict markers.";
}

function Way({
  icon: Icon,
  title,
  text,
  children,
}: {
  icon: LucideIcon;
  title: string;
  text: string;
  children: ReactNode;
}) {
  return (
    <section aria-label={title} className="flex flex-col gap-1 card p-3">
      <h3 className="flex items-center gap-2 font-semibold">
        <Icon className="text-faint" />
        {title}
      </h3>
      <p className="flex-1 text-small text-soft">{text}</p>
      <div className="mt-1.5 flex flex-wrap-reverse items-center gap-x-2.5 gap-y-1">{children}</div>
    </section>
  );
}
