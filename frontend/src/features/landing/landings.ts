import { useAgents } from "@/state/agents";
import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { announce } from "@/state/operations";
import { refresh } from "@/state/queries";
import { navigate, parseRoute } from "@/state/route";
import { showToast, toastOnFailure } from "@/ui/toasts";
import type { Land, Landing } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { isPending } from "./wording";

const landingsKey = ["landings"];

/** By agent, the landings that this window began and has not yet seen end. */
const awaited = new Map<string, string>();

onDaemonEvents((events) => {
  const changed = events.filter(
    ({ kind, operation }) => kind === "landing.updated" || operation?.kind === "land" || operation?.kind === "undo",
  );
  if (changed.length > 0) void refreshLandings();
  for (const agentId of new Set(changed.map(({ agentId = "" }) => agentId))) lookForEnd(agentId);
});

function lookForEnd(agentId: string): void {
  const id = awaited.get(agentId);
  const mark = useAgents.getState().byId.get(agentId)?.agent.landing;
  if (id && !(mark && isPending(mark))) toastOnFailure("Could not read the landing", api().landing(id).then(tell));
}

/** Says how a landing ended, unless that is on screen already. */
function tell(landing: Landing): void {
  if (isPending(landing) || !awaited.delete(landing.agent)) return;
  const route = parseRoute(location.hash);
  if (route.screen === "landing" || (route.screen === "agent" && route.id === landing.agent)) return;
  if (landing.state === "landed" && landing.operation) announce({ ...landing.operation, warnings: landing.warnings });
  if (!landing.error) return;
  showToast({
    level: "warning",
    title: `“${landing.title}” ${landing.state === "sent_back" ? "was sent back" : "was not landed"}`,
    lines: [landing.error.message],
    action: { label: "Show", run: () => navigate({ screen: "landing" }) },
  });
}

export function refreshLandings(): Promise<void> {
  return refresh(landingsKey);
}

export function useLandings() {
  return useQuery({ queryKey: [...landingsKey, "all"], queryFn: async () => (await api().landings()).landings });
}

export function useLanding(id: string) {
  return useQuery({ queryKey: [...landingsKey, "one", id], queryFn: () => api().landing(id) });
}

export async function land(request: Land): Promise<void> {
  const { landings } = await api().land(request);
  for (const { agent, id } of landings) {
    awaited.set(agent, id);
    lookForEnd(agent); // its events may have come before the answer
  }
}
