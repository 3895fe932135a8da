import { body, byId, type Http, type Schemas } from "./http";
import type { Move } from "./types";

export type Moving = Schemas["Moving"];
export type MovePreview = Schemas["MovePreview"];
export type MovedRoot = Schemas["MovedRoot"];
export type IgnoredFile = Schemas["IgnoredFile"];

export function moveCalls({ GET, POST }: Http) {
  return {
    /** What a move to another host, or to "local", would carry and leave behind. */
    previewMove: (id: string, to: string, permissions?: Move["permissions"]) =>
      body(GET("/v1/agents/{id}/move", { params: { path: { id }, query: { to, permissions } } })),
    /** A move between hosts goes on without its caller. The agent's moving and moveError say how it stands. */
    move: (id: string, move: Move) => body(POST("/v1/agents/{id}/move", { ...byId(id), body: move })),
    /** With no move under way, it dismisses the last one's error. */
    cancelMove: (id: string) => body(POST("/v1/agents/{id}/move/cancel", byId(id))),
    /** Answers with a new, local agent that carries on from what was last heard of this one. */
    takeOver: (id: string) => body(POST("/v1/agents/{id}/take-over", byId(id))),
  };
}
