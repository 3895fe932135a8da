import type { ErrorBody, Publication } from "@sdk";

export type Remedy =
  "sign_in" | "other_token" | "add_forge" | "send_token" | "trust" | "test_host" | "fork" | "pull" | "view" | "retry";

/** What a button can do about a failure to push, or to reach a forge, the likeliest first. */
export function remediesFor({ code }: Pick<ErrorBody, "code">, publication?: Publication): Remedy[] {
  const opened = publication?.pullRequest?.state === "open";
  const fork: Remedy[] = publication?.repository && !opened && !publication.needsFork ? ["fork"] : [];
  const view: Remedy[] = opened ? ["view"] : [];
  switch (code) {
    case "forge_login":
      return ["sign_in"];
    case "forge_scope":
      return ["other_token", ...fork];
    case "forge_token_missing":
      return ["send_token"];
    case "unknown_forge":
      return ["add_forge"];
    case "push_rejected":
      return publication?.unpulled ? ["pull"] : ["retry"];
    case "branch_protected":
      return [...fork, ...view];
    case "branch_deleted":
      return [...view, "retry"];
    case "untrusted":
      return ["trust"];
    case "host_unreachable":
    case "host_refused":
    case "host_key_changed":
    case "host_failed":
      return ["test_host", "retry"];
    case "forge_failed":
      return ["retry", ...view];
    // Their messages name what the user must change or look at first.
    case "invalid":
    case "refused":
    case "not_found":
    case "changed_meanwhile":
      return [];
    default:
      return ["retry"];
  }
}
