import { create } from "zustand";

export const paletteKeys = ["Mod+K", "Mod+Shift+P"];

type Opened = { view: "palette" | "shortcuts" } | { view: "search"; typed?: string };

export const useOpened = create<{ opened?: Opened }>(() => ({}));

export function open(opened: Opened): void {
  useOpened.setState({ opened });
}

export function close(): void {
  useOpened.setState({ opened: undefined });
}
