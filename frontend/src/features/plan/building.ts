import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";

export function buildInParallel({ id }: Agent): void {
  toastOnFailure(
    "Could not ask for a plan",
    stored(api().buildInParallel(id)).then(() => showPanel(id, "plan")),
  );
}
