import { useDate } from "@/ui/Age";
import type { Agent, DaemonEvent, Day, Harness, Settings, UpdateSettings, Usage } from "@sdk";
import { keepPreviousData, QueryClient, useMutation, useQuery, type QueryKey } from "@tanstack/react-query";
import { api } from "./connection";
import { builtinHarness } from "./harnessFacts";
import { useOnFocus } from "./useOnFocus";

/** Holds what is pulled rather than streamed. Events say when it is stale, so nothing refetches on a timer. */
export const queryClient = new QueryClient({
  defaultOptions: {
    // The daemon is on loopback, so being off the internet must not pause anything.
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export const operationsKey = ["operations"];
const applyPreviewsKey = ["apply-preview"];
const diskUseKey = ["disk-use"];
const settingsKey = ["settings"];
const doctorKey = ["doctor"];
const harnessesKey = ["harnesses"];
const modelsKey = ["models"];
const builtinModelsKey = [...modelsKey, builtinHarness];
const providersKey = ["providers"];
const sandboxKey = ["sandbox"];
const rulesKey = ["rules"];
const approvalsKey = ["approvals"];
const usageKey = ["usage"];
const todayKey = ["today"];

// The harness list has no cursor and is slow to detect, so what arrives while it is read is laid over it.
const harnessesSinceFetch = new Map<string, Harness>();

async function fetchHarnesses(): Promise<Harness[]> {
  harnessesSinceFetch.clear();
  const { harnesses } = await api().harnesses();
  return [...harnessesSinceFetch.values()].reduce(withHarness, harnesses);
}

function withHarness(all: Harness[], harness: Harness): Harness[] {
  const index = all.findIndex(({ name }) => name === harness.name);
  return index < 0 ? [...all, harness] : all.with(index, harness);
}

export function useHarnesses() {
  return useQuery({ queryKey: harnessesKey, queryFn: fetchHarnesses });
}

export function useHarness(name: string): Harness | undefined {
  return useHarnesses().data?.find((harness) => harness.name === name);
}

export function useSettings() {
  return useQuery({ queryKey: settingsKey, queryFn: () => api().settings() });
}

/** Writes to the settings file. It stays pending until the new settings are on screen. */
export function useUpdateSettings() {
  return useMutation({ mutationFn: updateSettings });
}

export async function updateSettings(update: UpdateSettings): Promise<void> {
  await showSettings(await api().updateSettings(update));
}

export async function showSettings(settings: Settings): Promise<void> {
  await queryClient.cancelQueries({ queryKey: settingsKey });
  queryClient.setQueryData(settingsKey, settings);
}

export function useDoctor() {
  return useQuery({ queryKey: doctorKey, queryFn: () => api().doctor(), refetchOnMount: "always" });
}

export function useModels(harness: string, enabled: boolean) {
  const queryKey = [...modelsKey, harness];
  return useQuery({ queryKey, queryFn: () => api().models(harness), enabled, gcTime: Infinity });
}

export function useProviders() {
  return useQuery({ queryKey: providersKey, queryFn: async () => (await api().providers()).providers });
}

/** What could confine an agent on this machine. */
export function useSandbox() {
  return useQuery({ queryKey: sandboxKey, queryFn: () => api().sandbox(), refetchOnMount: "always" });
}

export function useRules() {
  return useQuery({ queryKey: rulesKey, queryFn: async () => (await api().rules()).rules });
}

/** Every agent's open approvals, with identical requests together. */
export function useApprovalGroups() {
  return useQuery({ queryKey: approvalsKey, queryFn: async () => (await api().approvals()).groups });
}

/** Today, and the earlier days on which anything was spent. */
export function useUsage(days: number) {
  const queryKey = [...usageKey, days, useDate()];
  return useQuery({ queryKey, queryFn: async () => (await api().usage(days)).days, placeholderData: keepPreviousData });
}

/** What all agents have spent today. Events carry it, but none says that midnight has passed. */
export function useToday(): Usage | undefined {
  const queryKey = [...todayKey, useDate()];
  return useQuery({ queryKey, queryFn: async () => (await api().usage(1)).days[0] ?? null }).data?.usage;
}

/** What an apply would do now. */
export function useApplyPreview({ id, checkouts }: Agent, enabled: boolean) {
  const query = useQuery({
    queryKey: [...applyPreviewsKey, id, checkouts.map(({ changes }) => [changes.tree, changes.head])],
    queryFn: () => api().previewApply(id),
    enabled,
    gcTime: 0,
    refetchOnMount: "always",
  });
  useOnFocus(() => enabled && void query.refetch());
  return query;
}

export function useDiskUse() {
  return useQuery({ queryKey: diskUseKey, queryFn: () => api().diskUse(), refetchOnMount: "always" });
}

export function refreshApprovals(): Promise<void> {
  return refresh(approvalsKey);
}

export function refreshRules(): Promise<void> {
  return refresh(rulesKey);
}

export function refreshDiskUse(): Promise<void> {
  return refresh(diskUseKey);
}

export async function refreshHarnesses(): Promise<void> {
  await Promise.all([refresh(harnessesKey), refresh(doctorKey), refresh(modelsKey), refresh(providersKey)]);
}

/** Cancels first, since a fetch that is already in flight may have been answered before the change. */
export async function refresh(queryKey: QueryKey): Promise<void> {
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

function staleAfter({ kind, harness, item, operation }: DaemonEvent): string[][] {
  switch (kind) {
    case "operation.updated":
      return operation?.state === "done" ? [operationsKey, applyPreviewsKey, diskUseKey] : [operationsKey];
    case "settings.updated":
      return [settingsKey, harnessesKey, doctorKey, modelsKey, providersKey, sandboxKey];
    case "harness.updated":
      return harness?.builtin ? [providersKey, builtinModelsKey] : [];
    case "item.updated":
      return item?.kind === "approval" ? [approvalsKey] : [];
    case "rules.updated":
    case "workspace.removed":
      return [rulesKey];
    case "usage.updated":
      return [usageKey];
    default:
      return [];
  }
}

export function applyQueryEvents(events: DaemonEvent[]): void {
  for (const key of new Set(events.flatMap(staleAfter))) void refresh(key);
  for (const { kind, harness, day } of events) {
    if (kind === "usage.updated" && day) void showToday(day);
    if (kind === "harness.updated" && harness) {
      harnessesSinceFetch.set(harness.name, harness);
      queryClient.setQueryData<Harness[]>(harnessesKey, (all) => all && withHarness(all, harness));
    }
  }
}

async function showToday(day: Day): Promise<void> {
  await queryClient.cancelQueries({ queryKey: todayKey });
  queryClient.setQueriesData<Day | null>({ queryKey: todayKey }, (held) => (held && held.date > day.date ? held : day));
}
