import { api } from "@/state/connection";
import type { PlanProblem, SavePlan } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";

const typingPauseMs = 250;

interface Problems {
  problems: PlanProblem[];
  /** They are those of the plan as it is now. */
  current: boolean;
  failed: boolean;
}

/** What the daemon would refuse in a plan, asked whenever typing pauses. */
export function useProblems(agentId: string, request: SavePlan): Problems {
  const typed = JSON.stringify(request);
  const [asked, setAsked] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(typed), typingPauseMs);
    return () => clearTimeout(timer);
  }, [typed]);
  const { data, isError, isPlaceholderData } = useQuery({
    queryKey: ["plan-problems", agentId, asked],
    queryFn: () => api().validatePlan(agentId, JSON.parse(asked) as SavePlan),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return {
    problems: data?.problems ?? [],
    current: data !== undefined && asked === typed && !isPlaceholderData,
    failed: isError,
  };
}
