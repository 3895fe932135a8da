import type { PaneProps } from "@/state/panels";

export default function TerminalPane(_props: PaneProps) {
  return null;
}
