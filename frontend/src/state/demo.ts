import { showFailure } from "@/ui/toasts";
import { api } from "./connection";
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
