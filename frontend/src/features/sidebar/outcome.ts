import { count } from "@/ui/format";
import type { Toast } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { phrase, type Action } from "./actions";

/** What came of an action for one agent. */
export interface Result {
  agent: Agent;
  failure?: string;
  warnings?: string[];
}

export function whom(agents: Agent[]): string {
  return agents.length === 1 ? `“${agents[0]?.title ?? ""}”` : count(agents.length, "agent");
}

/** Names each agent that failed or has a warning. Those with the same reason share a line. */
export function describeOutcome(
  { label, did, note }: Pick<Action, "label" | "did" | "note">,
  results: Result[],
  skipped = 0,
): Pick<Toast, "level" | "title" | "lines"> {
  const remarks = new Map<string, string[]>();
  for (const { agent, failure, warnings = [] } of results) {
    for (const text of failure ? [failure] : warnings)
      remarks.set(text, [...(remarks.get(text) ?? []), `“${agent.title}”`]);
  }
  const lines = Array.from(remarks, ([text, titles]) => (results.length > 1 ? `${titles.join(", ")}: ${text}` : text));
  if (skipped > 0) lines.push(`It does not apply to the other ${skipped === 1 ? "one" : skipped}.`);
  const done = results.filter(({ failure }) => !failure).map(({ agent }) => agent);
  if (done.length === 0) {
    const attempt = label.charAt(0).toLowerCase() + label.slice(1).replace("…", "");
    return { level: "error", title: `Could not ${phrase(attempt, whom(results.map(({ agent }) => agent)))}`, lines };
  }
  const title = phrase(
    did,
    done.length < results.length ? `${done.length} of ${count(results.length, "agent")}` : whom(done),
  );
  return { level: remarks.size > 0 ? "warning" : "done", title, lines: note ? [...lines, note] : lines };
}
