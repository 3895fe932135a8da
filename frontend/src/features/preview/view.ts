import { create } from "zustand";

export type Width = "fit" | "narrow" | "wide";

/** How an agent's preview is shown. It outlasts a look at another agent. */
export interface View {
  /** The chosen script's ID. */
  script?: string;
  /** What was typed into the address bar, by script. */
  paths: Record<string, string>;
  width: Width;
  log: boolean;
  /** Rises with each request to load the page. */
  loads: number;
  /** An address of another program's that the user asked to see, for one run. */
  accepted?: { terminal: string; url: string };
}

const firstView: View = { paths: {}, width: "fit", log: false, loads: 0 };
const useViews = create<Record<string, View>>(() => ({}));

export function useView(agentId: string): [View, (change: Partial<View>) => void] {
  const view = useViews((views) => views[agentId] ?? firstView);
  const set = (change: Partial<View>) =>
    useViews.setState((views) => ({ [agentId]: { ...(views[agentId] ?? firstView), ...change } }));
  return [view, set];
}
