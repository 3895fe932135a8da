import type { Agent, DaemonEvent, Harness } from "@sdk";
import { QueryClient, useQuery } from "@tanstack/react-query";
import { api } from "./connection";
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

export function useDoctor() {
  return useQuery({ queryKey: doctorKey, queryFn: () => api().doctor(), refetchOnMount: "always" });
}

export function useModels(harness: string, enabled: boolean) {
  return useQuery({ queryKey: ["models", harness], queryFn: () => api().models(harness), enabled, gcTime: Infinity });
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

export function refreshDiskUse(): Promise<void> {
  return refresh(diskUseKey);
}

export async function refreshHarnesses(): Promise<void> {
  await Promise.all([refresh(harnessesKey), refresh(doctorKey), refresh(["models"])]);
}

/** Cancels first, since a fetch that is already in flight may have been answered before the change. */
async function refresh(queryKey: string[]): Promise<void> {
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

export function applyQueryEvent({ kind, harness, operation }: DaemonEvent): void {
  if (kind === "operation.updated") void refresh(operationsKey);
  if (operation?.state === "done") void Promise.all([refresh(applyPreviewsKey), refreshDiskUse()]);
  if (kind === "settings.updated") void Promise.all([refresh(settingsKey), refreshHarnesses()]);
  if (kind === "harness.updated" && harness) {
    harnessesSinceFetch.set(harness.name, harness);
    queryClient.setQueryData<Harness[]>(harnessesKey, (all) => all && withHarness(all, harness));
  }
}
