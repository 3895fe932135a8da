import type { Agent, PullRequestLink } from "@sdk";
import clsx from "clsx";
import { Check, CircleDashed, TriangleAlert, X } from "lucide-react";
import { showPanel } from "./panels";
import { describePull, isOnAutopilot, leadingPull, pullLook } from "./pullFacts";

function describe(agent: Agent): string {
  const each = agent.pullRequests?.map((link) => `Pull request ${describePull(link)}`) ?? [];
  return [...each, ...(isOnAutopilot(agent) ? ["Autopilot is on"] : [])].join(". ");
}

/** How an open one stands. Each state has its own shape as well as its colour. */
function Standing({ link: { state, ci, mergeable } }: { link: PullRequestLink }) {
  const size = "size-2.5 stroke-3";
  if (state !== "open") return null;
  if (ci === "failed") return <X className={clsx(size, "text-failed")} />;
  if (mergeable === "conflict") return <TriangleAlert className={clsx(size, "text-needs-you")} />;
  if (ci === "pending") return <CircleDashed className={clsx(size, "text-working")} />;
  return ci && <Check className={clsx(size, "text-done")} />;
}

/** For a row of the sidebar, which opens the tab when this is what was clicked. */
export function PullMark({ agent }: { agent: Agent }) {
  const link = leadingPull(agent);
  if (!link) return null;
  const { Icon, colour } = pullLook(link);
  const label = describe(agent);
  return (
    <span data-pull role="img" aria-label={label} title={label} className="flex flex-none items-center gap-px">
      <Icon className={clsx("size-3", colour)} />
      <Standing link={link} />
    </span>
  );
}

/** For an agent's header. */
export function PullButton({ agent }: { agent: Agent }) {
  const link = leadingPull(agent);
  if (!link) return null;
  const { Icon, colour } = pullLook(link);
  const others = (agent.pullRequests?.length ?? 1) - 1;
  return (
    <button
      type="button"
      aria-label={describe(agent)}
      title={describe(agent)}
      className="flex h-6 flex-none items-center gap-1 rounded-md px-1 text-small text-soft tabular-nums hover:bg-selected hover:text-ink @max-2xs:hidden"
      onClick={() => showPanel(agent.id, "pull", { action: "focus", root: link.root })}
    >
      <Icon className={colour} />
      <span className="@max-xl:hidden">
        #{link.number}
        {others > 0 && ` +${others}`}
      </span>
      <Standing link={link} />
    </button>
  );
}
