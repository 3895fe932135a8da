import { isBusy } from "@/state/agentFacts";
import { useApplyPreview } from "@/state/queries";
import type { Agent, Scope } from "@sdk";
import { useMemo } from "react";
import { appliesToMain, applyStates, type ApplyState } from "./applyStates";
import type { ReviewFile } from "./loadReview";

/** Which files are applied already, and which would conflict. It is empty while that is not known. */
export function useApplyStates(agent: Agent, scope: Scope, files: ReviewFile[], shown: boolean) {
  // A preview merges, which is too much to do for each edit of a running turn.
  const wanted = shown && appliesToMain(agent) && files.length > 0 && !isBusy(agent);
  const { data, error } = useApplyPreview(agent, wanted);
  const preview = wanted && !error ? data : undefined;
  return useMemo(() => {
    const changes = files.map(({ change }) => change);
    return preview ? applyStates(changes, scope, preview) : new Map<string, ApplyState>();
  }, [files, scope, preview]);
}
