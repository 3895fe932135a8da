import { onDaemonEvents } from "@/state/events";
import type { Agent, DaemonEvent } from "@sdk";
import { useEffect, useRef, useState } from "react";

/** Reading the evidence runs git, so an agent that calls many tools is not followed call by call. */
const callDelayMs = 1000;

/** Reads the evidence again after whatever could change it, but only while it is free to. */
export function useRereading(agent: Agent, free: boolean, reread: () => Promise<unknown>): void {
  const { id, parent } = agent;
  const [calls, setCalls] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const matters = ({ kind, agentId, item }: DaemonEvent) =>
      kind === "plan.updated" ? agentId === parent : agentId === id && item?.tool !== undefined;
    const stop = onDaemonEvents((events) => {
      if (!events.some(matters)) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        setCalls((count) => count + 1);
      }, callDelayMs);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [id, parent]);

  const stamp = JSON.stringify([
    calls,
    agent.status,
    agent.turns,
    agent.rewoundTurns,
    agent.checks?.map(({ id, state, stale }) => [id, state, stale]),
    agent.checkouts.map(({ base, changes }) => [base, changes.tree, changes.error?.code]),
  ]);
  const read = useRef(stamp);
  useEffect(() => {
    if (!free || read.current === stamp) return;
    read.current = stamp;
    void reread();
  }, [stamp, free, reread]);
}
