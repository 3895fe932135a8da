import { count } from "@/ui/format";
import type { Bases, Budget, FetchedBase, OriginChoice, PullRequestPolicy, StartAgent } from "@sdk";
import { create } from "zustand";

/** What a worktree can start from. */
export interface Base {
  /** What git is given. Empty for whatever is checked out when the agent starts. */
  ref: string;
  label: string;
  detail?: string;
  /** For a freshly fetched commit, the local branch that is behind it. */
  fetchedFor?: string;
}

export interface StartChoices {
  base?: Base;
  name: string;
  withChanges: boolean;
  skipSetup: boolean;
  /** By harness, as each has modes of its own. */
  modes?: Record<string, string>;
  /** Absent for the one in the settings. */
  budget?: Budget;
  subagentHosts?: string[];
  origin?: OriginChoice;
  policy?: PullRequestPolicy;
}

const defaults: StartChoices = { name: "", withChanges: false, skipSetup: false };

// For each workspace. They last until its next agent starts, so that none is applied to a later one unnoticed.
const useAllChoices = create<Record<string, StartChoices>>(() => ({}));

export function useStartChoices(workspace: string | undefined): StartChoices {
  return useAllChoices((all) => all[workspace ?? ""] ?? defaults);
}

export function choose(workspace: string, choices: Partial<StartChoices>): void {
  useAllChoices.setState((all) => ({ [workspace]: { ...(all[workspace] ?? defaults), ...choices } }));
}

/** A pull request or a branch is its own base. */
export const isOwnBase = (origin: OriginChoice | undefined) => origin !== undefined && origin.kind !== "issue";

export function chooseOrigin(workspace: string, origin: OriginChoice | undefined): void {
  choose(workspace, { origin, ...(isOwnBase(origin) && { base: undefined, withChanges: false }) });
}

export function forgetChoices(workspace: string): void {
  useAllChoices.setState({ [workspace]: defaults });
}

export function worktreeRequest({
  base,
  name,
  withChanges,
  skipSetup,
  subagentHosts,
  origin,
  policy,
}: StartChoices): Partial<StartAgent> {
  const from = origin && { kind: origin.kind, ref: origin.ref, root: origin.root };
  const pullRequestPolicy = policy?.whenFinished || policy?.tool ? policy : undefined;
  return {
    worktreeBase: base?.ref,
    worktreeName: name.trim(),
    withChanges,
    skipSetup,
    subagentHosts,
    from,
    pullRequestPolicy,
  };
}

/** The choices behind a request, as far as it shows them. */
export function choicesFor({
  worktreeBase: ref,
  worktreeName = "",
  withChanges = false,
  skipSetup = false,
  harness = "",
  mode,
  budget,
  subagentHosts,
  from,
  pullRequestPolicy: policy,
}: StartAgent): StartChoices {
  const [base, modes] = [ref ? { ref, label: ref } : undefined, mode ? { [harness]: mode } : undefined];
  const origin = from && { ...from, title: from.ref };
  return { base, name: worktreeName, withChanges, skipSetup, modes, budget, subagentHosts, origin, policy };
}

/** The upstream's latest commit, when the local branch lacks some of it. */
export function fetchedBase(branch: string, fetched: FetchedBase | undefined): Base | undefined {
  if (!fetched || fetched.behind === 0) return undefined;
  const lacking = fetched.ahead > 0 ? `, without your ${count(fetched.ahead, "unpushed commit")}` : "";
  return {
    ref: fetched.commit,
    label: `latest ${fetched.upstream}`,
    detail: `${count(fetched.behind, "commit")} ahead of ${branch}${lacking}`,
    fetchedFor: branch,
  };
}

/** The bases that match a search, the closest first. The search itself comes last, for a commit or a tag. */
export function searchBases(bases: Bases | undefined, fetched: Base | undefined, search: string): Base[] {
  const { current = "", branches = [] } = bases ?? {};
  const typed = search.trim();
  const all: Base[] = [
    { ref: "", label: current || "HEAD", detail: "Checked out now" },
    ...(fetched ? [fetched] : []),
    ...branches.filter((branch) => branch !== current).map((branch) => ({ ref: branch, label: branch })),
  ];
  if (!typed) return all;
  const exact = all.filter(({ label }) => label === typed);
  const partial = all.filter(({ label }) => label !== typed && label.toLowerCase().includes(typed.toLowerCase()));
  if (exact.length > 0) return [...exact, ...partial];
  return [...partial, { ref: typed, label: typed, detail: "Use this commit, tag or branch" }];
}
