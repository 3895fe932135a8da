import { describePayer, harnessStates } from "@/state/harnessFacts";
import type { Choice } from "@/ui/Picker";
import type { Harness, Workspace } from "@sdk";

/** The workspace last used, or else the newest one that is not the demo. */
export function chooseWorkspace(all: Workspace[], remembered: string | undefined): Workspace | undefined {
  return all.find(({ id }) => id === remembered) ?? all.findLast(({ demo }) => !demo) ?? all.at(-1);
}

/** The scripted harness knows only the demo's repository. */
export function offeredHarnesses(all: Harness[], workspace: Workspace | undefined): Harness[] {
  return all.filter(({ scripted }) => !scripted || workspace?.demo);
}

/** The harness last chosen; or else the default one, unless it is not ready and another is, other than a terminal. */
export function chooseHarness(offered: Harness[], remembered?: string, defaultName?: string): Harness | undefined {
  const byDefault = offered.find(({ name }) => name === defaultName);
  const ready = [byDefault, ...offered.filter(({ terminal }) => !terminal)].find(
    (harness) => harness?.state === "ready",
  );
  return offered.find(({ name }) => name === remembered) ?? ready ?? byDefault ?? offered[0];
}

/** The harness whose prompt is a command line, in which a slash or an @ means nothing to Spinney. */
export const commandHarness = "terminal";

export function describeReady(harness: Harness): string {
  return harness.terminal
    ? "Runs in a terminal. Spinney cannot approve its actions or limit its spending."
    : describePayer(harness);
}

export function harnessChoice(harness: Harness): Choice<string> {
  const detail = harness.state === "ready" ? describeReady(harness) : harnessStates[harness.state];
  return { value: harness.name, label: harness.label, detail };
}
