import { CircleCheck, CircleDashed, CircleDot, CircleX, GitMerge, TriangleAlert } from "lucide-react";

export const tones = {
  idle: { Icon: CircleDot, text: "text-soft", wash: "bg-selected", bar: "before:bg-line" },
  working: { Icon: CircleDashed, text: "text-working", wash: "bg-yours", bar: "before:bg-working" },
  warning: { Icon: TriangleAlert, text: "text-needs-you", wash: "bg-needs-you-wash", bar: "before:bg-needs-you" },
  failed: { Icon: CircleX, text: "text-failed", wash: "bg-removed", bar: "before:bg-failed" },
  done: { Icon: CircleCheck, text: "text-done", wash: "bg-added", bar: "before:bg-done" },
  merged: { Icon: GitMerge, text: "text-merged", wash: "bg-merged/12", bar: "before:bg-merged" },
};
