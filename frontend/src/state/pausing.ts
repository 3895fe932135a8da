import { count } from "@/ui/format";
import { showToast, toastOnFailure, withdrawToasts, type Toast } from "@/ui/toasts";
import type { Agent, AgentsChanged } from "@sdk";
import { stored } from "./agents";
import { api } from "./connection";

export function pauseAgent({ id, title }: Agent): void {
  toastOnFailure(`Could not pause “${title}”`, stored(api().pauseAgent(id)));
}

export function continueAgent({ id, title }: Agent): void {
  toastOnFailure(`Could not continue “${title}”`, stored(api().continueAgent(id)));
}

export async function pauseAll(): Promise<void> {
  report("pause", await api().pauseAll());
}

export async function continueAll(): Promise<void> {
  report("continue", await api().continueAll());
}

const subject = "all agents";

function report(action: "pause" | "continue", changed: AgentsChanged): void {
  withdrawToasts(subject);
  showToast({ subject, ...describeChanged(action, changed) });
}

/** Agents that were refused for one reason share a line. */
export function describeChanged(
  action: "pause" | "continue",
  { agents, refused = [] }: AgentsChanged,
): Pick<Toast, "level" | "title" | "lines"> {
  const done = `${action === "pause" ? "Paused" : "Continued"} ${count(agents.length, "agent")}`;
  if (refused.length === 0) {
    return agents.length > 0 ? { level: "done", title: done } : { level: "info", title: `No agent to ${action}` };
  }
  const lines = [...new Set(refused.map(({ error }) => error.message))].map((message) => {
    const titles = refused.filter(({ error }) => error.message === message).map(({ title }) => `“${title}”`);
    return `${titles.join(", ")}: ${message}`;
  });
  const title =
    agents.length > 0 ? `${done}, but not ${refused.length}` : `Could not ${action} ${count(refused.length, "agent")}`;
  return { level: "warning", title, lines };
}
