import { body, byId, text, type Http } from "./http";
import type { Range, Scope } from "./types";

export function reviewCalls({ GET, POST }: Http) {
  return {
    changes: (id: string, scope: Scope, turn?: number) =>
      body(GET("/v1/agents/{id}/changes", { params: { path: { id }, query: { scope, turn } } })),
    patch: (id: string, range: Range, path?: string[]) =>
      text(GET("/v1/agents/{id}/patch", { params: { path: { id }, query: { ...range, path } }, parseAs: "text" })),
    /** Aborting the signal cancels the commit and ends its hooks. */
    commit: (id: string, message: string, signal?: AbortSignal) =>
      body(POST("/v1/agents/{id}/commit", { ...byId(id), body: { message }, signal })),
  };
}
