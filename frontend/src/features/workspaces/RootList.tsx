import { Badge } from "@/ui/labels";
import type { Workspace } from "@sdk";

export function RootList({ workspace, className }: { workspace: Workspace; className: string }) {
  return (
    <ul aria-label="Roots" className={className}>
      {workspace.roots.map((root) => (
        <li key={root} className="flex items-start gap-2">
          <code className="min-w-0 text-small wrap-anywhere">{root}</code>
          {workspace.host && <Badge>On {workspace.host}</Badge>}
          {workspace.notIsolated?.includes(root) && <Badge>Not isolated</Badge>}
        </li>
      ))}
    </ul>
  );
}
