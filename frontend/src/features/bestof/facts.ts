import { changedFiles, isUnderWay } from "@/state/agentFacts";
import { verdictOf } from "@/state/checks";
import { formatDuration } from "@/ui/format";
import { rootNames } from "@/ui/roots";
import { describeCost } from "@/ui/usage";
import type { Agent, Check, Harness } from "@sdk";

export interface CandidateName {
  harness: string;
  /** Its model and any other host, and its number too if another candidate is the same. */
  detail: string;
  whole: string;
}

export function nameOf(agent: Agent, all: Agent[], harnesses: Pick<Harness, "name" | "label">[] = []): CandidateName {
  const harness = harnesses.find(({ name }) => name === agent.harness)?.label ?? agent.harness;
  const hasTwin = all.some(
    (other) =>
      other.id !== agent.id &&
      other.harness === agent.harness &&
      other.model === agent.model &&
      other.host === agent.host,
  );
  const detail = [agent.model, agent.remote && `on ${agent.host}`, hasTwin && `#${agent.candidate?.number ?? 0}`]
    .filter(Boolean)
    .join(" ");
  return { harness, detail, whole: `${harness} ${detail}`.trim() };
}

export interface CheckRow {
  key: string;
  label: string;
  /** For each candidate, in order. */
  cells: (Check | undefined)[];
}

/** A row for each check that any candidate has. */
export function checkRows(all: Agent[]): CheckRow[] {
  const keyOf = ({ root, name }: Check) => JSON.stringify([root, name]);
  const checks = new Map(all.flatMap(({ checks = [] }) => checks).map((check) => [keyOf(check), check]));
  const roots = rootNames([...checks.values()].map(({ root }) => root));
  return [...checks].map(([key, { root, name }]) => ({
    key,
    label: roots.size > 1 ? `${roots.get(root) ?? root}: ${name}` : name,
    cells: all.map((agent) => agent.checks?.find((check) => keyOf(check) === key)),
  }));
}

export function changeSize(agent: Agent) {
  const sum = (part: "added" | "removed") => agent.checkouts.reduce((total, { changes }) => total + changes[part], 0);
  return { files: changedFiles(agent), added: sum("added"), removed: sum("removed") };
}

export function timeAndCost({ usage }: Agent): string {
  const cost = usage.costUsd === undefined ? "cost not reported" : describeCost(usage);
  return `${formatDuration(usage.seconds * 1000)} · ${cost}`;
}

function passesChecks({ checks }: Agent): boolean {
  return verdictOf(checks) === "passed";
}

function isChecking({ checks }: Agent): boolean {
  return verdictOf(checks) === "pending";
}

/** Whether it has finished, and its files have no result from every check. */
export function needsChecking(agent: Agent): boolean {
  const { checks = [], discarded } = agent;
  if (discarded || isUnderWay(agent) || isChecking(agent)) return false;
  return checks.length === 0 || checks.some(({ stale, state }) => stale === true || state === "stopped");
}

/** Once all have finished and none is picked: the smallest change that passes the checks. */
export function leaderOf(all: Agent[]): Agent | undefined {
  if (all.some((agent) => isUnderWay(agent) || isChecking(agent) || agent.candidate?.picked)) return undefined;
  const lines = (agent: Agent) => changeSize(agent).added + changeSize(agent).removed;
  return all
    .filter((agent) => agent.status === "done" && !agent.discarded && passesChecks(agent) && changedFiles(agent) > 0)
    .toSorted((a, b) => lines(a) - lines(b))[0];
}
