import clsx from "clsx";
import type { ReactNode } from "react";

interface BadgeProps {
  accent?: boolean;
  urgent?: boolean;
  title?: string;
  children: ReactNode;
}

export function Badge({ accent, urgent, title, children }: BadgeProps) {
  return (
    <span
      title={title}
      className={clsx(
        "flex-none rounded border px-1 text-tiny font-normal",
        accent && "border-accent/50 bg-added text-accent",
        urgent && "border-needs-you/50 bg-needs-you-wash text-needs-you",
        !accent && !urgent && "border-line-strong text-faint",
      )}
    >
      {children}
    </span>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="flex-none font-mono text-small whitespace-nowrap">
      <span className="text-done">+{added}</span> <span className="text-failed">-{removed}</span>
    </span>
  );
}

/** A path that gives up its folders before its name when there is no room. */
export function FilePath({ path }: { path: string }) {
  const nameStart = path.lastIndexOf("/") + 1;
  return (
    <span className="flex min-w-0 font-mono text-small" title={path}>
      <span className="truncate text-faint">{path.slice(0, nameStart)}</span>
      <span className="max-w-full flex-none truncate">{path.slice(nameStart)}</span>
    </span>
  );
}
