import type { Http } from "./http";

export function bestOfCalls(_: Http) {
  return {};
}
