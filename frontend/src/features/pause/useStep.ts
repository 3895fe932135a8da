import { stored } from "@/state/agents";
import { focusComposer } from "@/state/drafts";
import type { AgentState } from "@sdk";
import { useMutation } from "@tanstack/react-query";

/** Takes one of a banner's ways on. The button that was pressed then goes, so the focus moves to the composer. */
export function useStep() {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (step: () => Promise<AgentState>) => stored(step()),
    onSuccess: focusComposer,
  });
  return { take: mutate, busy: isPending, error };
}
