import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import type { Agent, PullRequestPolicy } from "@sdk";

export function changePolicy({ id, pullRequestPolicy }: Agent, change: PullRequestPolicy): Promise<Agent> {
  return stored(api().setPullRequestPolicy(id, { ...pullRequestPolicy, ...change }));
}
