import type { Http } from "./http";

export function gatherCalls(_: Http) {
  return {};
}
