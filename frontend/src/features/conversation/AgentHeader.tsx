import { agentMenu } from "@/state/agentMenu";
import { useHarness } from "@/state/queries";
import { useWorkspace } from "@/state/workspaces";
import { IconButton } from "@/ui/Button";
import { Badge } from "@/ui/labels";
import { Menu } from "@/ui/Menu";
import type { Agent } from "@sdk";
import { Ellipsis, GitBranch } from "lucide-react";
import type { ReactNode } from "react";

export function AgentHeader({ agent, children }: { agent: Agent; children: ReactNode }) {
  const [checkout] = agent.checkouts;
  const workspace = useWorkspace(agent.workspace);
  const scripted = useHarness(agent.harness)?.scripted;
  return (
    <header className="pane-header pr-2">
      <h1 title={agent.title} className="truncate text-prose font-semibold">
        {agent.title}
      </h1>
      {scripted && <Badge>Scripted</Badge>}
      {checkout?.kind === "main" && <Badge>Main checkout</Badge>}
      <span
        title={checkout?.path}
        className="flex min-w-0 flex-1 items-center gap-1.5 overflow-hidden text-small text-faint"
      >
        {checkout && (
          <>
            <GitBranch className="size-3" />
            <span className="truncate">
              {checkout.branch || "detached HEAD"}
              {workspace && ` · ${workspace.name}`}
            </span>
          </>
        )}
      </span>
      <div className="flex items-center gap-0.5">
        {children}
        <Menu groups={() => agentMenu(agent)}>
          <IconButton icon={Ellipsis} label="Agent actions" />
        </Menu>
      </div>
    </header>
  );
}
