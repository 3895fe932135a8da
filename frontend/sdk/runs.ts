import type { Http } from "./http";

export function runCalls(_http: Http) {
  return {};
}
