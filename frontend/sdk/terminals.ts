import type { Http } from "./http";

export function terminalCalls(_http: Http) {
  return {};
}
