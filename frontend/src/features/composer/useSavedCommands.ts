import { useDraft } from "@/state/drafts";
import type { Config } from "@sdk";
import { skipToken, useQuery } from "@tanstack/react-query";

/** The repository's and the harness's commands. They are read afresh each time that a slash begins the draft. */
export function useSavedCommands(
  draftKey: string,
  source: unknown[],
  read?: () => Promise<Config>,
): Config | undefined {
  const typing = useDraft(draftKey).startsWith("/");
  return useQuery({ queryKey: ["commands", ...source], queryFn: read ?? skipToken, enabled: typing, staleTime: 0 })
    .data;
}
