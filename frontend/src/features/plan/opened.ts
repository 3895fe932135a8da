import { create } from "zustand";

/** A plan that fills the window: to watch, to edit, or to write in place of one that is over. */
export interface SheetRequest {
  kind: "watch" | "edit" | "new";
  agentId: string;
  step?: string;
}

export const useSheet = create<{ sheet?: SheetRequest }>(() => ({}));

export function openSheet(sheet: SheetRequest): void {
  useSheet.setState({ sheet });
}

export function closeSheet(): void {
  useSheet.setState({ sheet: undefined });
}
