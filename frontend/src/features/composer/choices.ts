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

/** The harness last chosen; or else the default one, unless another is ready and it is not. */
export function chooseHarness(offered: Harness[], remembered?: string, defaultName?: string): Harness | undefined {
  const byDefault = offered.find(({ name }) => name === defaultName);
  const ready = [byDefault, ...offered].find((harness) => harness?.state === "ready");
  return offered.find(({ name }) => name === remembered) ?? ready ?? byDefault ?? offered[0];
}

export function harnessChoice(harness: Harness): Choice<string> {
  const detail = harness.state === "ready" ? describePayer(harness) : harnessStates[harness.state];
  return { value: harness.name, label: harness.label, detail };
}
