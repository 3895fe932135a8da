import type { Harness } from "@sdk";

export const builtinHarness = "builtin";

export const harnessStates: Record<Harness["state"], string> = {
  ready: "Ready",
  needs_node: "Needs Node.js",
  needs_install: "Not installed",
  installing: "Installing",
  needs_login: "Needs a login",
  logging_in: "Logging in",
  missing: "Not found",
};

export function describeState({ builtin, state }: Harness): string {
  return builtin && state === "needs_login" ? "Needs a key or a local model" : harnessStates[state];
}

/** Who pays for a ready harness's turns. */
export function describePayer({ scripted, builtin, account }: Harness): string {
  if (scripted) return "Scripted. It calls no model and costs nothing.";
  if (builtin && account) return `Uses ${account}`; // a local server is paid nothing
  return account ? `Paid by ${account}` : "Paying account unknown";
}
