import { body, byId, text, type Http, type Schemas } from "./http";
import type { Range } from "./types";

export type BestOf = Schemas["BestOf"];
export type BestOfEstimate = Schemas["BestOfEstimate"];
export type Candidate = Schemas["Candidate"];
export type CandidateResult = Schemas["CandidateResult"];
export type Entrant = Schemas["Entrant"];
export type EstimateBestOf = Schemas["EstimateBestOf"];
export type StartBestOf = Schemas["StartBestOf"];

export function bestOfCalls({ GET, POST }: Http) {
  return {
    estimateBestOf: (request: EstimateBestOf) => body(POST("/v1/best-of/estimate", { body: request })),
    /** Calls with the same key start one set of candidates between them. */
    startBestOf: (request: StartBestOf, key?: string) =>
      body(POST("/v1/best-of", { body: request, params: { header: { "Idempotency-Key": key } } })),
    /** Any candidate's ID names them all. */
    bestOf: (id: string) => body(GET("/v1/agents/{id}/best-of", byId(id))),
    compareCandidates: (id: string, to: string) =>
      body(GET("/v1/agents/{id}/comparison", { params: { path: { id }, query: { to } } })),
    /** A patch to show: lines that are not UTF-8 are read as Windows-1252. */
    comparisonPatch: (id: string, range: Range, path?: string[]) =>
      text(
        GET("/v1/agents/{id}/comparison/patch", {
          params: { path: { id }, query: { ...range, path, decode: true } },
          parseAs: "text",
        }),
      ),
    pick: (id: string) => body(POST("/v1/agents/{id}/pick", byId(id))),
  };
}
