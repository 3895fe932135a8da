import { changeAgent } from "@/state/agentMenu";
import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { openForgeSignIn } from "@/state/forges";
import { openPullRequests, pushRoot } from "@/state/publishing";
import { rereadPublications, showPublications } from "@/state/pulls";
import { showToast } from "@/ui/toasts";
import type { Agent, Proposal, Publication } from "@sdk";
import { useIsMutating, useMutation } from "@tanstack/react-query";
import type { Action } from "./steps";

/** Carries out the steps for one root, one at a time. */
export function useSteps(
  agent: Agent,
  publication: Publication,
  roots: Publication[],
  drafted: Proposal[] | undefined,
  confirmMerge: () => void,
) {
  const { id } = agent;
  const { root, repository, error } = publication;
  const call = async (action: Action): Promise<unknown> => {
    switch (action) {
      case "open":
        return openPullRequests(
          agent,
          roots.filter((each) => each === publication || each.next === "open"),
          roots,
          drafted,
        );
      case "open_one":
        return openPullRequests(agent, [publication], roots, drafted);
      case "push":
        return pushRoot(agent, publication);
      case "pull":
      case "update":
        return showPublications(id, api().bringCommits(id, { root, from: action === "pull" ? "head" : "base" }));
      case "resolve_conflict":
      case "fix_ci":
      case "address_comments":
        await stored(api().fixPullRequest(id, root));
        showToast({ level: "done", title: "Sent to the agent", lines: ["Push its work when it has finished."] });
        return rereadPublications(id);
      case "mark_ready":
        return showPublications(id, api().markPullRequestReady(id, root));
      default:
        return showPublications(id, api().publications(id, true));
    }
  };
  // A step outlasts a look at another root or agent, and must not be taken twice.
  const mutationKey = ["pull-step", id];
  const busy = useIsMutating({ mutationKey }) > 0;
  const step = useMutation({ mutationKey, mutationFn: call, onError: () => rereadPublications(id) });
  const run = (action: Action) => {
    if (busy) return;
    step.reset();
    if (action === "sign_in") openForgeSignIn(error?.forge ?? repository?.forge);
    else if (action === "merge") confirmMerge();
    else if (action === "done") changeAgent(id, { archived: true });
    else step.mutate(action);
  };
  return {
    run,
    busy,
    doing: step.isPending ? step.variables : undefined,
    error: step.error,
    retry: () => step.variables && run(step.variables),
  };
}

export type Steps = ReturnType<typeof useSteps>;
