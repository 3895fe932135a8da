import type { Http } from "./http";

export function notificationCalls(_http: Http) {
  return {};
}
