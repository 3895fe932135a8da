import { api } from "@/state/connection";
import type { PlanProblem, SavePlan } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";

const typingPauseMs = 250;

/** What the daemon would refuse in a plan, asked whenever typing pauses. */
export function useProblems(agentId: string, request: SavePlan): { problems: PlanProblem[]; current: boolean } {
  const typed = JSON.stringify(request);
  const [asked, setAsked] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(typed), typingPauseMs);
    return () => clearTimeout(timer);
  }, [typed]);
  // If it cannot be asked, saving says why.
  const { data, isPlaceholderData } = useQuery({
    queryKey: ["plan-problems", agentId, asked],
    queryFn: () => api().validatePlan(agentId, JSON.parse(asked) as SavePlan),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { problems: data?.problems ?? [], current: data !== undefined && asked === typed && !isPlaceholderData };
}
