import type { Agent, Workspace } from "@sdk";

/** An empty part lets everything through. */
export interface Filter {
  text: string;
  state: string;
  workspace: string;
  harness: string;
}

export const noFilter: Filter = { text: "", state: "", workspace: "", harness: "" };

export function isFiltering({ text, state, workspace, harness }: Filter): boolean {
  return Boolean(text.trim() || state || workspace || harness);
}

// Latin accents, and Hebrew and Arabic vowel marks. Other scripts' marks make different letters.
const optionalMarks = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;
const plainLetters: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

/** Takes away case, accents and the difference between full and half width. */
function fold(text: string): string {
  const bare = text.normalize("NFKD").toLowerCase().replace(optionalMarks, "").normalize("NFC");
  return bare.replace(/[ßæœøłđıς]/g, (letter) => plainLetters[letter] ?? letter);
}

/** Every word must be somewhere in the title, workspace, branch or harness, or be the ID. */
export function matcher(filter: Filter, workspaces: Workspace[]): (agent: Agent, state: string) => boolean {
  const words = fold(filter.text).split(/\s+/).filter(Boolean);
  return (agent, state) => {
    if (filter.state && !(filter.state === "Unread" ? agent.unread : filter.state === state)) return false;
    if (filter.workspace && filter.workspace !== agent.workspace) return false;
    if (filter.harness && filter.harness !== agent.harness) return false;
    if (words.length === 0) return true;
    const workspace = workspaces.find(({ id }) => id === agent.workspace)?.name;
    // Every worktree's branch has this prefix, so it would match all of them.
    const branches = agent.checkouts.map(({ branch }) => branch.replace(/^spinney\//, ""));
    const text = fold([agent.title, workspace, agent.harness, ...branches].join("\n"));
    const names = [agent.id, ...agent.checkouts.map(({ branch }) => fold(branch))];
    return words.every((word) => text.includes(word) || names.includes(word));
  };
}
