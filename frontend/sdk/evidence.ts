import type { Http } from "./http";

export function evidenceCalls(_: Http) {
  return {};
}
