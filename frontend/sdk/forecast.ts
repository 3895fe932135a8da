import { body, byId, type Http, type Schemas } from "./http";

export type Clash = Schemas["Clash"];
export type Forecast = Schemas["Forecast"];
export type ForecastConflict = Schemas["ForecastConflict"];
export type AgentForecast = Schemas["AgentForecast"];
export type ClashDetail = Schemas["ClashDetail"];
export type TellOfConflict = Schemas["TellOfConflict"];
export type ToldOfConflict = Schemas["ToldOfConflict"];

export function forecastCalls({ GET, POST }: Http) {
  return {
    /** Looks at every agent's files afresh. To follow the warnings, read each agent's clashes instead. */
    forecast: () => body(GET("/v1/conflicts")),
    agentForecast: (id: string) => body(GET("/v1/agents/{id}/conflicts", byId(id))),
    tellOfConflict: (id: string, request: TellOfConflict) =>
      body(POST("/v1/agents/{id}/conflicts/tell", { ...byId(id), body: request })),
  };
}
