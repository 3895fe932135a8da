import { useAgent } from "@/state/agents";
import { Button } from "@/ui/Button";
import { LineCounts } from "@/ui/labels";
import { shortenPath } from "@/ui/roots";
import type { Item, Tool } from "@sdk";
import clsx from "clsx";
import {
  Brain,
  Check,
  CircleDashed,
  FileInput,
  FilePen,
  FileText,
  FileX,
  Globe,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import { openMention } from "./FileLink";
import { Fold } from "./Fold";
import { filesOf, ToolOutput, ToolRequest } from "./ToolDetails";
import { summariseLookups, summariseTool } from "./toolSummary";

const icons = {
  read: FileText,
  edit: FilePen,
  delete: FileX,
  move: FileInput,
  search: Search,
  execute: Terminal,
  think: Brain,
  fetch: Globe,
  other: Wrench,
};

const underOpen = "group-hover/call:opacity-0 group-has-[>button:focus-visible]/call:opacity-0";

interface ToolCallProps {
  agentId: string;
  item: Item;
  approved?: boolean;
}

export function ToolCall({ agentId, item: { number, tool }, approved }: ToolCallProps) {
  const { checkouts = [], promotion } = useAgent(agentId) ?? {};
  // Calls from before a promote name the worktrees that the agent has left.
  const left = promotion?.roots.map(({ root, worktree }) => ({ root, path: worktree })) ?? [];
  if (!tool) return null;
  const { verb, subject } = summariseTool(tool, (path) => shortenPath(shortenPath(path, left), checkouts));
  const edits = tool.edits ?? [];
  const total = (side: "added" | "removed") => edits.reduce((sum, edit) => sum + edit[side], 0);
  const [path, ...otherPaths] = filesOf(tool);
  const opens = path !== undefined && otherPaths.length === 0;
  const summary = (
    <>
      <span className={subject ? "flex-none" : "truncate"}>{verb}</span>
      {subject && <code className="truncate text-small">{subject.slice(0, 300)}</code>}
      {edits.length > 0 && <LineCounts added={total("added")} removed={total("removed")} />}
      <Outcome tool={tool} />
      {approved && (
        <span className={clsx("ml-auto flex-none pl-2 text-small text-faint", opens && underOpen)}>Approved</span>
      )}
    </>
  );
  return (
    <div className="group/call relative">
      <Fold id={`${agentId}/${number}`} icon={icons[tool.kind]} summary={summary}>
        <ToolRequest tool={tool} linked />
        <ToolOutput agentId={agentId} number={number} tool={tool} />
      </Fold>
      {opens && (
        <Button
          small
          aria-label="Open in the editor"
          className="absolute top-[3px] right-5 opacity-0 group-hover/call:opacity-100 focus-visible:opacity-100"
          onClick={() => openMention({ path }, agentId)}
        >
          Open
        </Button>
      )}
    </div>
  );
}

function Outcome({ tool: { kind, status, exitCode } }: { tool: Tool }) {
  if (status === "running") return <CircleDashed role="img" aria-label="Running" className="text-working" />;
  if (exitCode) return <span className="flex-none text-small text-failed">exit {exitCode}</span>;
  if (status === "failed") return <span className="flex-none text-small text-failed">failed</span>;
  if (status === "unknown") return <span className="flex-none text-small text-faint">outcome unknown</span>;
  return kind === "execute" ? <Check role="img" aria-label="Succeeded" className="text-done" /> : null;
}

/** A run of reads and searches, as one line. */
export function Lookups({ agentId, items }: { agentId: string; items: Item[] }) {
  const calls = items.map((item) => <ToolCall key={item.number} agentId={agentId} item={item} />);
  if (items.length === 1) return calls;
  const summary = summariseLookups(items.flatMap(({ tool }) => tool ?? []));
  return (
    <Fold id={`${agentId}/${items[0]?.number ?? 0}/run`} icon={FileText} summary={summary}>
      <div>{calls}</div>
    </Fold>
  );
}
