import { changedFiles, isSnoozed, isUnderWay, needsYou } from "@/state/agentFacts";
import { isPlanUnderWay } from "@/state/plans";
import type { Agent, Plan, Step } from "@sdk";

/** The candidates of a best-of-N that is still to be decided. They share one row. */
export interface Contest {
  key: string;
  first: Agent;
  candidates: Agent[];
}

/** A step of a plan under way that has no subagent yet. */
export interface UnstartedStep {
  key: string;
  parent: string;
  step: Step;
  /** Its place among those of its plan, from 0. */
  place: number;
}

/** When a nested row shows. Those that are left show only in a family that has been unfolded. */
export type Shows = "always" | "unless folded" | "if unfolded";

const contestPrefix = "best-of/";

export function isContestKey(key: string): boolean {
  return key.startsWith(contestPrefix);
}

export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** For each nested agent, the key of the row that it is under. One that was filed apart from its family stands alone. */
export function findLeaders(agents: Agent[]): Map<string, string> {
  const byId = new Map(agents.map((agent) => [agent.id, agent]));
  const picked = new Map(agents.flatMap((agent) => (agent.candidate?.picked ? [[agent.candidate.group, agent]] : [])));
  const leaders = new Map<string, string>();
  for (const agent of agents) {
    const { id, parent, candidate } = agent;
    const leader = parent ? byId.get(parent) : candidate && picked.get(candidate.group);
    if (leader) {
      if (leader !== agent && !standsApart(agent, leader) && (parent ?? agent.discarded)) leaders.set(id, leader.id);
    } else if (candidate && !agent.pinned) {
      leaders.set(id, contestPrefix + candidate.group);
    }
  }
  return leaders;
}

function standsApart(agent: Agent, leader: Agent): boolean {
  return agent.archived ? !leader.archived : agent.pinned || isSnoozed(agent) || (leader.archived && !agent.discarded);
}

/** Everyone who is nested, at any depth, by the key of the row at the top. */
export function membersByTop(agents: Agent[], leaders: ReadonlyMap<string, string>): Map<string, Agent[]> {
  const topOf = (key: string): string => {
    const leader = leaders.get(key);
    return leader ? topOf(leader) : key;
  };
  const families = new Map<string, Agent[]>();
  for (const agent of agents) if (leaders.has(agent.id)) addTo(families, topOf(agent.id), agent);
  return families;
}

export function findContests(agents: Agent[], leaders: ReadonlyMap<string, string>): Contest[] {
  const byKey = new Map<string, Agent[]>();
  for (const agent of agents) {
    const leader = leaders.get(agent.id);
    if (leader && isContestKey(leader)) addTo(byKey, leader, agent);
  }
  return [...byKey].flatMap(([key, candidates]) => {
    const [first] = candidates.sort((a, b) => (a.candidate?.number ?? 0) - (b.candidate?.number ?? 0));
    return first ? { key, first, candidates } : [];
  });
}

export function runsPlan({ plan, archived, discarded }: Agent): boolean {
  return plan !== undefined && isPlanUnderWay(plan) && !archived && !discarded;
}

/** The key that a subagent's row had while its step waited. */
export function stepKeyOf({ parent, subagent }: Agent): string | undefined {
  return parent && subagent?.step ? stepKey(parent, subagent.step) : undefined;
}

const stepKey = (parent: string, step: string) => `step/${parent}/${step}`;

export function findUnstartedSteps(agents: Agent[], plans: readonly Plan[]): UnstartedStep[] {
  // A subagent is announced before its plan has been read again.
  const begun = new Set(agents.filter(isUnderWay).map(stepKeyOf));
  return plans.flatMap(({ agent: parent, steps }) =>
    steps
      .filter(({ id, agent, state }) => !agent && state !== "skipped" && !begun.has(stepKey(parent, id)))
      .map((step, place) => ({ key: stepKey(parent, step.id), parent, step, place })),
  );
}

/** Whether its step in its parent's plan waits for the user. */
export function isHeld({ id }: Agent, parent: Agent | undefined): boolean {
  return parent?.plan?.held?.includes(id) ?? false;
}

export function showsWhen(agent: Agent, parent: Agent | undefined): Shows {
  if (needsYou(agent) || (isHeld(agent, parent) && parent?.plan?.state !== "stopped")) return "always";
  if (!agent.parent || agent.archived || agent.discarded) return "if unfolded";
  if (isUnderWay(agent) || agent.pause) return "unless folded";
  const leavesSomething = agent.status !== "done" || (!agent.subagent?.shared && changedFiles(agent) > 0);
  return leavesSomething && !agent.settled ? "unless folded" : "if unfolded";
}
