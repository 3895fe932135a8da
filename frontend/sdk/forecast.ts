import type { Http } from "./http";

export function forecastCalls(_: Http) {
  return {};
}
