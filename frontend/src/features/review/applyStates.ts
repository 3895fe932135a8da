import { worksInWorktree } from "@/state/agentFacts";
import { among, fileId } from "@/ui/roots";
import type { Agent, ApplyPreview, FileChange, Scope } from "@sdk";

export type ApplyState = "applied" | "conflict";

/** A subagent's work goes to its parent instead. */
export function appliesToMain(agent: Agent): boolean {
  return worksInWorktree(agent) && agent.parent === null;
}

/** By file ID. A file that is still to apply, and merges cleanly, has no state. */
export function applyStates(files: FileChange[], scope: Scope, preview: ApplyPreview): Map<string, ApplyState> {
  const [waits, clashes] = [among(preview.files), among(preview.conflicts)];
  const states = new Map<string, ApplyState>();
  for (const file of files) {
    if (clashes(file)) states.set(fileId(file), "conflict");
    // In a narrower scope, a file may have nothing to apply because the agent put it back as it was.
    else if (scope === "all" && !waits(file)) states.set(fileId(file), "applied");
  }
  return states;
}
