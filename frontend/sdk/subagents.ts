import type { Http } from "./http";

export function subagentCalls(_: Http) {
  return {};
}
