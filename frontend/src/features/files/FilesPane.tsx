import type { PaneProps } from "@/state/panels";

export default function FilesPane(_props: PaneProps) {
  return null;
}
