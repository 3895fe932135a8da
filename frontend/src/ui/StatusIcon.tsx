import type { Status } from "@sdk";
import clsx from "clsx";
import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleStop,
  CircleX,
  Clock,
  Hand,
  Info,
  TriangleAlert,
} from "lucide-react";

const statuses = {
  starting: { label: "Starting", Icon: CircleDashed, colour: "text-faint" },
  waiting: { label: "Waiting", Icon: Clock, colour: "text-faint" },
  working: { label: "Working", Icon: CircleDashed, colour: "text-working" },
  needs_you: { label: "Needs you", Icon: Hand, colour: "text-needs-you" },
  done: { label: "Done", Icon: CircleCheck, colour: "text-done" },
  failed: { label: "Failed", Icon: CircleX, colour: "text-failed" },
  stopped: { label: "Stopped", Icon: CircleStop, colour: "text-faint" },
  interrupted: { label: "Interrupted", Icon: CirclePause, colour: "text-needs-you" },
};

export function statusLabel(status: Status): string {
  return statuses[status].label;
}

export function StatusIcon({ status, muted, className }: { status: Status; muted?: boolean; className?: string }) {
  const { label, Icon, colour } = statuses[status];
  return <Icon role="img" aria-label={label} className={clsx(muted ? "text-faint" : colour, className)} />;
}

const levels = {
  done: { label: "Done", Icon: CircleCheck, colour: "text-done" },
  info: { label: "Note", Icon: Info, colour: "text-faint" },
  warning: { label: "Warning", Icon: TriangleAlert, colour: "text-needs-you" },
  error: { label: "Error", Icon: CircleX, colour: "text-failed" },
};

export function LevelIcon({ level, className }: { level: keyof typeof levels; className?: string }) {
  const { label, Icon, colour } = levels[level];
  return <Icon role="img" aria-label={label} className={clsx(colour, className)} />;
}
