import { createContext, use } from "react";
import type { ActionId } from "./actions";
import type { FileActions } from "./useFileActions";
import type { ReviewState } from "./useReviewState";

export interface Pane extends ReviewState, FileActions {
  /** Gives the keys back to the diffs, as a control that had the focus may be about to go. */
  focusDiffs: () => void;
  run: (action: ActionId) => void;
}

export const PaneContext = createContext<Pane | undefined>(undefined);

export function usePane(): Pane {
  const pane = use(PaneContext);
  if (!pane) throw new Error("This belongs inside the Changes pane.");
  return pane;
}
