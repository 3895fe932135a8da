import { showFailure } from "@/ui/toasts";
import { api } from "./connection";
import { showPanel } from "./panels";
import { navigate } from "./route";

/** Starts the demo's agents and opens the first. It reports its own failure. */
export async function startDemo(): Promise<void> {
  try {
    const [first] = (await api().startDemo()).agents;
    if (first) navigate({ screen: "agent", id: first.id });
  } catch (thrown) {
    showFailure("Could not start the demo", thrown);
  }
}

/** The same for the demo of parallel work, which opens at its plan. */
export async function startParallelDemo(): Promise<void> {
  try {
    const [first] = (await api().startParallelDemo()).agents;
    if (first) showPanel(first.id, "plan");
  } catch (thrown) {
    showFailure("Could not start the demo", thrown);
  }
}
