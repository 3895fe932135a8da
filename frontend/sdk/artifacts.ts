import { body, byId, type Http, type Schemas } from "./http";

export type Artifact = Schemas["Artifact"];
export type AttachArtifacts = Schemas["AttachArtifacts"];
export type ArtifactComment = Schemas["ArtifactComment"];
export type AttachedArtifact = Schemas["AttachedArtifact"];

export function artifactCalls({ GET, POST }: Http) {
  return {
    artifacts: (id: string) => body(GET("/v1/agents/{id}/artifacts", byId(id))),
    /** `attachment` reads the whole of one. */
    attachmentFrom: (id: string, attachment: string, firstByte: number) =>
      body(
        GET("/v1/agents/{id}/attachments/{attachment}", {
          params: { path: { id, attachment }, header: { Range: `bytes=${firstByte}-` } },
          parseAs: "blob",
        }),
      ),
    previewAttachArtifacts: (id: string, query: AttachArtifacts) =>
      body(
        GET("/v1/agents/{id}/pull-requests/artifacts", {
          params: { path: { id }, query },
          querySerializer: { array: { style: "form", explode: false } },
        }),
      ),
    attachArtifacts: (id: string, request: AttachArtifacts) =>
      body(POST("/v1/agents/{id}/pull-requests/artifacts", { ...byId(id), body: request })),
  };
}
