import type { Http } from "./http";

export function historyCalls(_http: Http) {
  return {};
}
