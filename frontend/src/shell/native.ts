import { needsYou } from "@/state/agentFacts";
import { allAgents, useAgents } from "@/state/agents";
import { bridge, onBridgeEvent } from "@/state/bridge";
import { navigate } from "@/state/route";
import { connectDrops } from "./drops";
import { connectMenus } from "./menus";

/** The title, the native menus, drops, and requests to open an agent. */
export function connectNative(): void {
  useAgents.subscribe(showTitle);
  connectMenus();
  connectDrops();
  onBridgeEvent("spinney:open-agent", (id) => {
    openAgent(id);
    void bridge()?.InitialAgent(); // or a reload would open it again
  });
  void bridge()?.InitialAgent().then(openAgent);
}

function showTitle(): void {
  const waiting = allAgents().filter(needsYou).length;
  const title = waiting > 0 ? `(${waiting}) Spinney` : "Spinney";
  if (title === document.title) return;
  document.title = title;
  window.runtime?.WindowSetTitle(title);
}

function openAgent(id: string): void {
  if (id) navigate({ screen: "agent", id });
}
