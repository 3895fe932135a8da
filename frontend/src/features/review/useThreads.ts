import { usePublications } from "@/state/pulls";
import type { Agent } from "@sdk";
import { useMemo } from "react";
import type { DrawnFile } from "./drawnFiles";
import { placeThreads } from "./threads";
import type { View } from "./view";

/** The threads of the agent's pull requests, by file. An agent that has none costs no call. */
export function useThreads(agent: Agent, shown: boolean, view: View, files: ReadonlyMap<string, DrawnFile>) {
  const { data } = usePublications(agent, shown && Boolean(agent.pullRequests?.length));
  return useMemo(() => placeThreads(data?.roots ?? [], view.scope, (id) => files.get(id)?.lines), [data, view, files]);
}
