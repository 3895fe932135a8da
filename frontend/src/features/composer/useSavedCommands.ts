import { useDraft } from "@/state/drafts";
import type { Command, Config } from "@sdk";
import { useQuery } from "@tanstack/react-query";

/** The repository's commands and skills. They are read afresh each time that a slash begins the draft. */
export function useSavedCommands(draftKey: string, source: unknown[], read?: () => Promise<Config>): Command[] {
  const typing = useDraft(draftKey).startsWith("/");
  const { data } = useQuery({
    queryKey: ["commands", ...source],
    queryFn: async () => (await read?.())?.commands ?? [],
    enabled: typing,
    staleTime: 0,
  });
  return data ?? [];
}
