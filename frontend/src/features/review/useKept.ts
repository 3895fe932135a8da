import { create } from "zustand";

/** Makes a useState whose value belongs to an agent, and so outlasts a look at another. */
export function keptByAgent<T>(first: T) {
  const useValues = create<Record<string, T>>(() => ({}));
  return function useKept(agentId: string) {
    const value = useValues((values) => values[agentId] ?? first);
    const update = (change: (before: T) => T) =>
      useValues.setState((values) => ({ [agentId]: change(values[agentId] ?? first) }));
    return [value, (next: T) => update(() => next), update] as const;
  };
}
