import { needsYou } from "@/state/agentFacts";
import { useAgents } from "@/state/agents";
import { bridge, onBridgeEvent } from "@/state/bridge";
import { runCommand } from "@/state/commands";
import { navigate } from "@/state/route";

/** The title, the native menu, and requests to open an agent. */
export function connectNative(): void {
  useAgents.subscribe(showTitle);
  onBridgeEvent("spinney:menu", runCommand);
  onBridgeEvent("spinney:open-agent", openAgent);
  void bridge()?.InitialAgent().then(openAgent);
}

function showTitle(): void {
  const waiting = [...useAgents.getState().byId.values()].filter(({ agent }) => needsYou(agent)).length;
  const title = waiting > 0 ? `(${waiting}) Spinney` : "Spinney";
  if (title === document.title) return;
  document.title = title;
  window.runtime?.WindowSetTitle(title);
}

function openAgent(id: string): void {
  if (id) navigate({ screen: "agent", id });
}
