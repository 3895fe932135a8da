import { body, type Http, type Schemas } from "./http";

export type Origin = Schemas["Origin"];
export type OriginChoice = Schemas["OriginChoice"];
export type OriginKind = Origin["kind"];

export function originCalls({ GET }: Http) {
  return {
    /** What an agent could start from. If the forge or the remote cannot be read, the list has an error. */
    origins: (id: string, kind: OriginKind, root?: string) =>
      body(GET("/v1/workspaces/{id}/origins", { params: { path: { id }, query: { kind, root } } })),
  };
}
