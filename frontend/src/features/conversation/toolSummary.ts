import { count } from "@/ui/format";
import type { Tool } from "@sdk";

export interface ToolSummary {
  verb: string;
  /** A path or a command, shown as code. */
  subject?: string;
}

// The past tense is kept for what is known to have happened.
const verbs = {
  read: { done: "Read", running: "Reading", other: "Read" },
  edit: { done: "Edited", running: "Editing", other: "Edit" },
  create: { done: "Created", running: "Creating", other: "Create" },
  delete: { done: "Deleted", running: "Deleting", other: "Delete" },
  move: { done: "Moved", running: "Moving", other: "Move" },
  execute: { done: "Ran", running: "Running", other: "Run" },
};

/** One line for a tool call. Where there is no path or command to name, it is the harness's own title. */
export function summariseTool(tool: Tool, namePath = (path: string) => path): ToolSummary {
  const { kind, status, command, edits = [] } = tool;
  const ran = status === "done" || tool.exitCode !== undefined;
  const tense = ran ? "done" : status === "running" ? "running" : "other";
  const paths = [...new Set(edits.length > 0 ? edits.map(({ path }) => path) : tool.paths)].map(namePath);
  if (kind === "execute" && command) return { verb: verbs.execute[tense], subject: command };
  if (kind === "move" && paths.length === 2) return { verb: verbs.move[tense], subject: paths.join(" → ") };
  if ((kind === "read" || kind === "edit" || kind === "delete") && paths.length > 0) {
    const creates = kind === "edit" && edits.length > 0 && edits.every(({ created }) => created);
    const verb = verbs[creates ? "create" : kind][tense];
    return paths.length === 1 ? { verb, subject: paths[0] } : { verb: `${verb} ${count(paths.length, "file")}` };
  }
  return { verb: tool.title || "Tool call" };
}

/** For example, "Read 6 files, searched twice". */
export function summariseLookups(tools: Tool[]): string {
  const reads = tools.filter(({ kind }) => kind === "read");
  const files = new Set(reads.flatMap(({ paths, title }) => (paths?.length ? paths : [title]))).size;
  const searches = tools.length - reads.length;
  const times = ["once", "twice"][searches - 1] ?? `${searches} times`;
  if (searches === 0) return `Read ${count(files, "file")}`;
  return files === 0 ? `Searched ${times}` : `Read ${count(files, "file")}, searched ${times}`;
}

export function approvalQuestion({ kind, mcp, edits = [] }: Tool): string {
  if (mcp) return `Wants to use the MCP tool ${mcp}`;
  if (kind === "edit")
    return edits.length > 1 ? `Wants to edit ${count(edits.length, "file")}` : "Wants to edit a file";
  const wishes: Partial<Record<Tool["kind"], string>> = {
    execute: "Wants to run a command",
    delete: "Wants to delete",
    move: "Wants to move a file",
    read: "Wants to read",
    search: "Wants to search",
    fetch: "Wants to use the network",
  };
  return wishes[kind] ?? "Wants to use a tool";
}
