import { body, byId, text, type Http, type Schemas } from "./http";
import type { operations } from "./schema";

export type HistoryMatch = Schemas["HistoryMatch"];
export type HistorySearch = operations["search"]["parameters"]["query"];

export function historyCalls({ GET }: Http) {
  return {
    /** Aborting the signal ends the search. */
    search: (query: HistorySearch, signal?: AbortSignal) => body(GET("/v1/search", { params: { query }, signal })),
    /** The conversation as Markdown. */
    exportConversation: (id: string) => text(GET("/v1/agents/{id}/export", { ...byId(id), parseAs: "text" })),
  };
}
