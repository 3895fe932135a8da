import type { ReactNode } from "react";

export function Badge({ children }: { children: ReactNode }) {
  return (
    <span className="flex-none rounded border border-line-strong px-1 text-tiny font-normal text-faint">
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
