import type { Http } from "./http";

export function planCalls(_: Http) {
  return {};
}
