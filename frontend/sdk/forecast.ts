import type { Http, Schemas } from "./http";

export type Clash = Schemas["Clash"];

export function forecastCalls(_: Http) {
  return {};
}
