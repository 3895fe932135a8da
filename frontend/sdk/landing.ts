import { body, byId, type Http, type Schemas } from "./http";

export type Land = Schemas["Land"];
export type Landing = Schemas["Landing"];
export type LandingList = Schemas["LandingList"];
export type LandingSummary = Schemas["LandingSummary"];

export function landingCalls({ GET, POST }: Http) {
  return {
    /** It returns once they are in the queue. The event landing.updated follows each change of state. */
    land: (request: Land) => body(POST("/v1/landings", { body: request })),
    landings: () => body(GET("/v1/landings")),
    /** These three also take an agent's ID, for its latest landing. */
    landing: (id: string) => body(GET("/v1/landings/{id}", byId(id))),
    cancelLanding: (id: string) => body(POST("/v1/landings/{id}/cancel", byId(id))),
    dismissLanding: (id: string) => body(POST("/v1/landings/{id}/dismiss", byId(id))),
  };
}
