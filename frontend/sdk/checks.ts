import type { Http } from "./http";

export function checkCalls(_: Http) {
  return {};
}
