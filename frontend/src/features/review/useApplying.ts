import { isBusy, worksInWorktree } from "@/state/agentFacts";
import { useApplyPreview } from "@/state/queries";
import type { Agent, Scope } from "@sdk";
import { useMemo, useState } from "react";
import { applyStates, type ApplyState } from "./applyStates";
import type { ReviewFile } from "./loadReview";

export interface Applying {
  /** Empty while it is not known what is applied. */
  states: ReadonlyMap<string, ApplyState>;
  chosen: ReviewFile[];
  choose: (files: ReviewFile[], chosen: boolean) => void;
}

/** Which files are applied already, and which the user has chosen to apply. Only an agent in a worktree has any. */
export function useApplying(agent: Agent, scope: Scope, files: ReviewFile[]): Applying | undefined {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  // A preview merges, which is too much to do for each edit of a running turn.
  const wanted = worksInWorktree(agent) && files.length > 0 && !isBusy(agent);
  const { data, error } = useApplyPreview(agent, wanted);
  const preview = wanted && !error ? data : undefined;
  const states = useMemo(() => {
    const changes = files.map(({ change }) => change);
    return preview ? applyStates(changes, scope, preview) : new Map<string, ApplyState>();
  }, [files, scope, preview]);
  if (!worksInWorktree(agent)) return undefined;
  return {
    states,
    chosen: files.filter(({ id }) => ids.has(id) && states.get(id) !== "applied"),
    choose: (some, chosen) =>
      setIds((before) => {
        const after = new Set(before);
        for (const { id } of some) {
          if (chosen) after.add(id);
          else after.delete(id);
        }
        return after;
      }),
  };
}
