import type { PaneProps } from "@/state/panels";

export default function PreviewPane(_props: PaneProps) {
  return null;
}
