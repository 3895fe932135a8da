import { changedFiles } from "@/state/agentFacts";
import { canLand } from "@/state/landing";
import type { Agent, Landing } from "@sdk";

/** Whether to offer it for landing: it has finished work that has not landed, been set aside, or lost to a rival's. */
export function isReady(agent: Agent, latest: Landing["state"] | undefined): boolean {
  const { archived, discarded, status, settled, candidate, checkouts } = agent;
  if (status !== "done" || archived || discarded || (candidate && !candidate.picked)) return false;
  // A commit settles an agent too, and leaves its work still to land.
  const committed = checkouts.some(({ changes, start, base }) => changes.head !== (start ?? base));
  return canLand(agent) && changedFiles(agent) > 0 && (!settled || (committed && latest !== "landed"));
}
