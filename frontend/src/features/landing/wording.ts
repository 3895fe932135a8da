import { count, listed } from "@/ui/format";
import type { Agent, Landing, ProjectChecks, Status } from "@sdk";

export type Method = Landing["method"];

export const methods: Record<Method, { label: string; effect: string }> = {
  merge: { label: "Merge", effect: "Keeps the agent’s commits, and adds a merge commit." },
  squash: { label: "Squash", effect: "Makes one commit of all the agent’s work." },
  rebase: { label: "Rebase", effect: "Puts the agent’s commits after the newest, in a straight line." },
};

/** Each state's name, and the agent's status whose icon it borrows. */
export const states: Record<Landing["state"], { label: string; look: Status }> = {
  queued: { label: "Queued", look: "waiting" },
  checking: { label: "Landing", look: "working" },
  landed: { label: "Landed", look: "done" },
  sent_back: { label: "Sent back", look: "failed" },
  refused: { label: "Not landed", look: "needs_you" },
  cancelled: { label: "Cancelled", look: "stopped" },
  undone: { label: "Undone", look: "stopped" },
};

export function isPending({ state }: Pick<Landing, "state">): boolean {
  return state === "queued" || state === "checking";
}

/** "main", or "main and develop". */
export function baseBranches(agents: Agent[]): string {
  return listed(
    [...new Set(agents.flatMap(({ checkouts }) => checkouts.map(({ baseBranch }) => baseBranch)))].filter(Boolean),
  );
}

export function changeSize({ checkouts }: Agent): { files: number; added: number; removed: number } {
  const sum = (key: "files" | "added" | "removed") => checkouts.reduce((total, { changes }) => total + changes[key], 0);
  return { files: sum("files"), added: sum("added"), removed: sum("removed") };
}

/** What will stand between the agents and their base branch. */
export function describeGate(projects: ProjectChecks[]): { text: string; warns: boolean } {
  const names = [...new Set(projects.flatMap(({ approved }) => approved.map(({ name }) => name)))];
  if (projects.some(({ approved, proposed }) => approved.length === 0 && proposed?.checks.length)) {
    return { text: "The project’s checks wait for your approval. Approve them in the Checks tab first.", warns: true };
  }
  if (names.length === 0) {
    return {
      text: "The project has no checks, so nothing will test the combined tree. Add some in the Checks tab.",
      warns: true,
    };
  }
  return { text: `${count(names.length, "check")} will run on the combined tree: ${listed(names)}.`, warns: false };
}

/** Swaps an entry with its neighbour among those that are shown. */
export function moved(order: string[], id: string, neighbour: string): string[] {
  return order.map((each) => (each === id ? neighbour : each === neighbour ? id : each));
}
