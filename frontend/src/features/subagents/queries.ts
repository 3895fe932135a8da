import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { showPanel } from "@/state/panels";
import { refresh } from "@/state/queries";
import { useOnFocus } from "@/state/useOnFocus";
import type { Definition, SaveDefinition, StartSubagent, TaskChange } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";

const definitionsKey = ["definitions"];
const tasksKey = ["tasks"];

// The event names only the top agent, and each of its subagents shows the same list.
onDaemonEvents((events) => {
  if (events.some(({ kind }) => kind === "tasks.updated")) void refresh(tasksKey);
});

/** They are files, which no event tells of, so they are read again whenever they come into view. */
export function useDefinitions(place: { agent?: string; workspace?: string }, enabled = true) {
  const query = useQuery({
    queryKey: [...definitionsKey, place],
    queryFn: () => api().definitions(place),
    enabled,
    staleTime: 0,
  });
  useOnFocus(() => enabled && void query.refetch());
  return query;
}

export async function saveDefinition(request: SaveDefinition): Promise<Definition> {
  const saved = await api().saveDefinition(request);
  await refresh(definitionsKey);
  return saved;
}

export async function removeDefinition(name: string): Promise<Definition> {
  const removed = await api().removeDefinition(name);
  await refresh(definitionsKey);
  return removed;
}

export async function startSubagent(parentId: string, request: StartSubagent): Promise<void> {
  await stored(api().startSubagent(parentId, request));
  showPanel(parentId, "plan");
}

export function useTasks(agentId: string) {
  return useQuery({ queryKey: [...tasksKey, agentId], queryFn: async () => (await api().tasks(agentId)).tasks });
}

/** It stays pending until the new list is on screen. */
export function useTaskChange(agentId: string) {
  return useMutation({
    mutationFn: (change: TaskChange) => api().updateTasks(agentId, [change]),
    onSettled: () => refresh(tasksKey),
  });
}
