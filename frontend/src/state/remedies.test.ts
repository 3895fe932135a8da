import { expect, test } from "vitest";
import { remediesFor } from "./remedies";
import { aPublication, aPullRequest } from "./samples";

const [unopened, opened] = [aPublication(), aPublication({ pullRequest: aPullRequest() })];

test.each([
  ["forge_login", opened, ["sign_in"]],
  ["forge_scope", unopened, ["other_token", "fork"]],
  ["forge_scope", opened, ["other_token"]],
  ["forge_token_missing", opened, ["send_token"]],
  ["unknown_forge", undefined, ["add_forge"]],
  ["forge_rate_limit", opened, ["retry"]],
  ["forge_unreachable", opened, ["retry"]],
  ["push_rejected", { ...opened, unpulled: 1 }, ["pull"]],
  ["push_rejected", opened, ["retry"]],
  ["branch_protected", unopened, ["fork"]],
  ["branch_protected", opened, ["view"]],
  ["branch_deleted", opened, ["view", "retry"]],
  ["changed_meanwhile", opened, []],
])("%s has its fix (%#)", (code, publication, remedies) => {
  expect(remediesFor({ code }, publication)).toEqual(remedies);
});
