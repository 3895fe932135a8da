import type { Http } from "./http";

export function landingCalls(_: Http) {
  return {};
}
