import { changedFiles, isInTurn } from "@/state/agentFacts";
import { hostName, isUnreachable } from "@/state/hostFacts";
import { count } from "@/ui/format";
import { statusLabel } from "@/ui/StatusIcon";
import type { Agent, Definition, DefinitionSpec } from "@sdk";

const maxDepth = 2;

export function canHaveSubagents({ subagent, archived, discarded }: Agent): boolean {
  return !archived && !discarded && (subagent?.depth ?? 0) < maxDepth;
}

export function canBeSaved(agent: Agent): boolean {
  return agent.subagent !== undefined && !isInTurn(agent);
}

/** The line under a subagent's title. The files in a checkout that it shares are not all its own, so they are not counted. */
export function describeSubagent(agent: Agent, harness = agent.harness): string {
  const { subagent, permissions, activity, status, error, pause, discarded } = agent;
  const state = discarded ? "Discarded" : pause ? "Paused" : activity || (error?.message ?? statusLabel(status));
  const files = changedFiles(agent);
  const work =
    permissions === "read-only"
      ? "read-only"
      : subagent?.shared
        ? "in this checkout"
        : files > 0 && count(files, "file");
  const host = subagent?.host ?? (agent.terms && agent.host);
  return [isUnreachable(agent) ? "Out of reach" : state, work, harness, host && `on ${hostName(host)}`]
    .filter(Boolean)
    .join(" · ");
}

/** The daemon refuses fields that it does not take. */
export function specOf({
  name,
  description,
  prompt,
  harness,
  model,
  readOnly,
  shared,
}: DefinitionSpec): DefinitionSpec {
  return { name, description, prompt, harness, model, readOnly, shared };
}

export function describeOrigin({ scope, source, replaces }: Definition): string {
  if (scope === "shipped") return "Comes with Spinney";
  if (scope === "saved") return replaces ? "Comes with Spinney, and you have edited it" : "Saved by you";
  return source ?? "";
}

/** A merge settles a subagent, and leaves it its diff. */
export function hasWorkToMerge(agent: Agent): boolean {
  return !agent.settled && changedFiles(agent) > 0;
}
