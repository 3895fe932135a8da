import { body, byId, type Http, type Schemas } from "./http";

export type MergePreview = Schemas["MergePreview"];
export type MergeResult = Schemas["MergeResult"];
export type CatchUpResult = Schemas["CatchUpResult"];

export function gatherCalls({ GET, POST }: Http) {
  return {
    previewMerge: (id: string) => body(GET("/v1/agents/{id}/merge", byId(id))),
    /** Brings a subagent's changes into its parent's files. A conflict changes nothing. */
    merge: (id: string) => body(POST("/v1/agents/{id}/merge", byId(id))),
    /** Brings the parent's newer files into a subagent's worktrees. Conflicts go to it in a new turn. */
    catchUp: (id: string) => body(POST("/v1/agents/{id}/catch-up", byId(id))),
  };
}
