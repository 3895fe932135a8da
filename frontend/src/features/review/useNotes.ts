import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { queryClient, refresh } from "@/state/queries";
import { showFailure } from "@/ui/toasts";
import type { Comment, Range, ViewedFile } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef, useState } from "react";
import { scopeName, type View } from "./view";

const noComments: Comment[] = [];

export function refreshNotes(agentId: string): Promise<void> {
  return refresh(["review-notes", agentId]);
}

export function versionOf({ root, path, oldBlob = "", newBlob = "", newMode = "" }: ViewedFile): string {
  return JSON.stringify([root, path, oldBlob, newBlob, newMode]);
}

/** The comments and the viewed marks. A mark shows at once, and belongs to one version of its file. */
export function useNotes(agentId: string, view: View, ranges: Range[] | undefined, shown: boolean) {
  const scope = scopeName(view);
  const { data, error } = useQuery({
    queryKey: ["review-notes", agentId, scope, ranges],
    queryFn: () => api().review(agentId, ranges),
    enabled: shown && ranges !== undefined,
    // The last notes stand in while the agent edits. Those of another scope would fold the wrong files.
    placeholderData: (last, lastQuery) => (lastQuery?.queryKey[2] === scope ? last : undefined),
    gcTime: 0,
  });
  useEffect(
    () =>
      onDaemonEvents((events) => {
        if (events.some((event) => event.kind === "review.updated" && event.agentId === agentId))
          void refreshNotes(agentId);
      }),
    [agentId],
  );

  const [unsaved, setUnsaved] = useState<{ version: string; viewed: boolean }[]>([]);
  const viewed = useMemo(() => {
    const versions = new Set(data?.viewed.map(versionOf));
    for (const mark of unsaved) versions[mark.viewed ? "add" : "delete"](mark.version);
    return versions;
  }, [data, unsaved]);

  // One at a time, so that a mark and its undoing arrive in order.
  const saving = useRef(Promise.resolve());
  const markViewed = (file: ViewedFile, viewed: boolean) => {
    const mark = { version: versionOf(file), viewed };
    setUnsaved((marks) => [...marks, mark]);
    saving.current = saving.current.then(async () => {
      try {
        await api().markViewed(agentId, [file], viewed);
        await rereadNotes(agentId);
      } catch (thrown) {
        showFailure(`Could not mark ${file.path}`, thrown);
      }
      setUnsaved((marks) => marks.filter((each) => each !== mark));
    });
  };
  return {
    comments: data?.comments ?? noComments,
    viewed,
    markViewed,
    error,
    loaded: data !== undefined || error !== null,
  };
}

/** Resolves once the notes hold a change just made, even if its event starts the reading again. */
export async function rereadNotes(agentId: string): Promise<void> {
  const queryKey = ["review-notes", agentId];
  await refreshNotes(agentId);
  do await queryClient.refetchQueries({ queryKey, type: "active", stale: true }, { cancelRefetch: false });
  while (queryClient.isFetching({ queryKey, type: "active" }) > 0);
}
