import { hasWorktree } from "@/state/agentFacts";
import { api } from "@/state/connection";
import { isLinked } from "@/state/hostFacts";
import type { Agent, FileName, Workspace } from "@sdk";
import { useQuery } from "@tanstack/react-query";

/** Whose files a box can mention: an agent's, or those of the workspace that one will start in. */
export type MentionSource = { agent: Agent } | { workspace: Workspace };

const limit = 30;

/** The files and folders that match what follows an @. While a search runs, the last one's matches stay. */
export function useMentions(source: MentionSource | undefined, typed: string | undefined) {
  const id = source && ("agent" in source ? source.agent.id : source.workspace.id);
  const untrusted = source && "workspace" in source && !source.workspace.trusted;
  const query = typed?.replace(/^(?:\.\.?\/)+/, "");
  const { data, error, isFetching } = useQuery<FileName[]>({
    queryKey: ["mentions", id, query],
    queryFn: async ({ signal }) => {
      const find = source && "agent" in source ? api().findFiles : api().findWorkspaceFiles;
      return (await find(id ?? "", { query, folders: true, limit }, signal)).files;
    },
    enabled: query !== undefined && !untrusted,
    placeholderData: (last) => (query === undefined ? undefined : last),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const note = untrusted
    ? "Trust this workspace to search its files."
    : (error?.message ?? (isFetching ? "Searching…" : "No file or folder matches."));
  return { found: untrusted ? [] : (data ?? []), searching: isFetching, note };
}

/** The user's own folders, the first root first. A root may be a subfolder, and then all its repository counts. */
export function useUsersFolders(source: MentionSource | undefined): string[] {
  const agent = source && "agent" in source ? source.agent : undefined;
  const { data: tops = [] } = useQuery({
    queryKey: ["repository-tops", agent?.id],
    queryFn: async () => {
      const { roots } = await api().fileRoots(agent?.id ?? "");
      return roots.flatMap(({ root, folder }) => (folder ? [root.slice(0, -folder.length - 1)] : []));
    },
    // Only reading an agent must not wake its pod, or log in to its host.
    enabled: agent !== undefined && hasWorktree(agent) && isLinked(agent),
  });
  if (!source) return [];
  return "agent" in source ? [...source.agent.checkouts.map(({ root }) => root), ...tops] : source.workspace.roots;
}
