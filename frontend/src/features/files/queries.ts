import { api, useConnection } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { refresh } from "@/state/queries";
import { useOnFocus } from "@/state/useOnFocus";
import type { Agent, DaemonEvent, FileRef } from "@sdk";
import { queryOptions } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

const calmMs = 400;
const filesKey = (agentId: string) => ["files", agentId];
const readAfresh = { staleTime: 0, gcTime: 60_000, refetchOnWindowFocus: false, refetchOnReconnect: false };

export function rootsQuery({ id, checkouts, discarded }: Agent) {
  return queryOptions({
    queryKey: ["file-roots", id, checkouts.map(({ path }) => path), discarded !== undefined],
    queryFn: async () => (await api().fileRoots(id)).roots,
  });
}

export function folderQuery(agentId: string, folder: FileRef) {
  const queryKey = [...filesKey(agentId), "folder", folder.root, folder.path];
  return queryOptions({ ...readAfresh, queryKey, queryFn: () => api().folder(agentId, folder) });
}

export function fileQuery(agentId: string, file: FileRef) {
  const queryKey = [...filesKey(agentId), "content", file.root, file.path];
  return queryOptions({ ...readAfresh, queryKey, queryFn: () => api().readFile(agentId, file) });
}

export function changesQuery({ id, checkouts }: Agent) {
  return queryOptions({
    queryKey: ["file-marks", id, checkouts.map(({ base, changes }) => [base, changes.tree])],
    queryFn: async () => (await api().changes(id, "all")).files,
    gcTime: 0,
  });
}

export function refreshFiles(agentId: string): void {
  void refresh(filesKey(agentId));
}

/** A tool or an operation can change what git ignores, or a root outside any repository, which no summary of changes tells of. */
function mayHaveWritten({ kind, agentId, item, operation }: DaemonEvent, id: string): boolean {
  if (operation) return operation.agent === id && operation.state === "done";
  const tool = kind === "item.updated" && agentId === id ? item?.tool : undefined;
  return tool !== undefined && tool.status !== "running" && !["read", "search", "think", "fetch"].includes(tool.kind);
}

/** Reads what is on screen again whenever it may have changed. */
export function useFreshFiles({ id, checkouts, status, remote }: Agent, shown: boolean): void {
  const online = useConnection((connection) => connection.status === "online");
  // Nothing changes in a pod that is asleep, and asking would wake it.
  const watching = shown && online && remote?.link !== "asleep";
  const stamp = JSON.stringify([watching, status, checkouts.map(({ path, changes }) => [path, changes.tree])]);
  const seen = useRef(stamp);
  useEffect(() => {
    if (watching && seen.current !== stamp) refreshFiles(id);
    seen.current = stamp;
  }, [id, stamp, watching]);
  useOnFocus(() => watching && refreshFiles(id));
  useEffect(() => {
    if (!watching) return;
    let timer: number | undefined;
    const stop = onDaemonEvents((events) => {
      if (!events.some((event) => mayHaveWritten(event, id))) return;
      timer ??= window.setTimeout(() => {
        timer = undefined;
        refreshFiles(id);
      }, calmMs);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [id, watching]);
}
