import type { Http } from "./http";

export function fileCalls(_http: Http) {
  return {};
}
