import { hasWorktree } from "@/state/agentFacts";
import { canPublish, isOnAutopilot } from "@/state/pullFacts";
import type { Agent, Command as SavedCommand, Config } from "@sdk";

const names = [
  "/worktree",
  "/apply-worktree",
  "/delete-worktree",
  "/btw",
  "/multitask",
  "/best-of-n",
  "/in-cloud",
  "/autopilot",
] as const;

export type CommandName = (typeof names)[number];

export interface Command {
  name: CommandName;
  /** What was typed after the name. */
  text: string;
}

export interface Completion {
  name: string;
  /** What to type after it. */
  hint?: string;
  detail: string;
  /** Whose it is. */
  from: string;
}

/** Finds one of Spinney's own commands. Any other text, with a slash or without, is for the harness. */
export function parseCommand(draft: string): Command | undefined {
  const typed = draft.trim();
  const name = names.find((candidate) => candidate === typed.split(/\s/, 1)[0]);
  return name && { name, text: typed.slice(name.length).trim() };
}

/** The task, if the draft starts a new agent in the default cloud. */
export function cloudTask(draft: string): string | undefined {
  const [command, typed] = [parseCommand(draft), draft.trim()];
  if (command?.name === "/in-cloud") return command.text;
  return typed.startsWith("&") ? typed.slice(1).trim() : undefined;
}

/** The message, if the draft moves its agent to the default cloud first. It takes a space, so that "&mut" is only text. */
export function cloudFollowUp(draft: string): string | undefined {
  return /^\s*&(\s|$)/.test(draft) ? cloudTask(draft) : undefined;
}

/** Splits what follows /best-of-n. The list has no spaces, so that a task which starts "First, ..." is not taken for one. */
export function parseCandidates(text: string): { candidates: string[]; task: string } {
  const list = /^[^\s,]+(,[^\s,]+)+(?=\s|$)/.exec(text)?.[0] ?? "";
  return { candidates: list ? list.split(",") : [], task: text.slice(list.length).trim() };
}

const parallelCommands = [
  { name: "/multitask", hint: "task", detail: "Split it across subagents that work side by side" },
  { name: "/best-of-n", hint: "a,b,c task", detail: "Give it to several new agents, then pick one result" },
];

type Found = Pick<Config, "commands" | "harnessCommands">;

/** Spinney's commands that fit an agent, or one that is not yet started, then the repository's, then the harness's. */
export function offeredCommands(agent?: Agent, found?: Found, harnessLabel = "Harness"): Completion[] {
  const btw = { name: "/btw", hint: "question", detail: "Ask on the side, without disturbing the agent" };
  const inCloud = { name: "/in-cloud", hint: "task", detail: "Give it to a subagent in your cloud" };
  const withModel = agent?.terminal ? [] : agent ? [btw, ...parallelCommands, inCloud] : parallelCommands;
  const own = [...worktreeCommands(agent), ...withModel, ...autopilotCommands(agent)].map((command) => ({
    ...command,
    from: "Spinney",
  }));
  const listed = (from: string, commands: SavedCommand[] = []) =>
    commands.map(({ name, hint, description = "" }) => ({ name: `/${name}`, hint, detail: description, from }));
  const others = [...listed("Repository", found?.commands), ...listed(harnessLabel, found?.harnessCommands)];
  // Of two with one name, the first is what runs.
  const runs = ({ name }: Completion, index: number) =>
    !parseCommand(name) && others.findIndex((other) => other.name === name) === index;
  return [...own, ...others.filter(runs)];
}

function autopilotCommands(agent?: Agent): Omit<Completion, "from">[] {
  if (!agent || agent.terminal || !canPublish(agent)) return [];
  return isOnAutopilot(agent)
    ? [{ name: "/autopilot", hint: "stop", detail: "Stop autopilot" }]
    : [{ name: "/autopilot", hint: "note", detail: "Fix its pull request’s CI, comments and conflicts" }];
}

function worktreeCommands(agent?: Agent): Omit<Completion, "from">[] {
  if (!agent) return [{ name: "/worktree", detail: "Start the task that follows in a new worktree" }];
  if (agent.promotion) return [];
  if (!hasWorktree(agent)) return [{ name: "/worktree", detail: "Move to a worktree, then send what follows" }];
  return [
    { name: "/apply-worktree", detail: "Merge its changes into your main checkout" },
    { name: "/delete-worktree", detail: "Discard its worktree. You can restore it" },
  ];
}

/** The commands whose name, or else a later word of it, is being typed. One that is typed in full comes first, so that Enter runs it. */
export function completions(draft: string, offered: Completion[]): Completion[] {
  if (!draft.startsWith("/")) return [];
  const typed = draft.toLowerCase();
  const matches = offered.filter(({ name }) => name.toLowerCase().startsWith(typed));
  const byWord = offered.filter(({ name }) =>
    name
      .toLowerCase()
      .split(/[-_:]/)
      .slice(1)
      .some((word) => `/${word}`.startsWith(typed)),
  );
  const sorted = matches.toSorted((a, b) => Number(b.name === draft) - Number(a.name === draft));
  return parseCommand(draft) ? sorted : [...new Set([...sorted, ...byWord])];
}

/** Why a command cannot be run, if it cannot. */
export function commandRefusal({ name, text }: Command, agent?: Agent): string | undefined {
  if (name === "/btw") {
    if (!agent) return "/btw asks an agent a side question. Open that agent, and send it there.";
    if (agent.terminal) return "A program in a terminal takes no side questions. Ask it in a follow-up.";
    return text ? undefined : "Type the question after /btw.";
  }
  if (name === "/best-of-n") {
    return parseCandidates(text).task
      ? undefined
      : "Type the task too, as in /best-of-n claude,codex Cache the search.";
  }
  if (name === "/autopilot") {
    return agent ? undefined : "/autopilot looks after an agent's pull request. Open that agent, and send it there.";
  }
  if (name === "/in-cloud") return text ? undefined : "Type the task after /in-cloud.";
  if (name === "/multitask") {
    if (agent?.terminal) return "A program in a terminal cannot split a task. Write a plan for it in the Plan tab.";
    if (text || agent?.queue.length) return undefined;
    return `Type the task after /multitask.${agent ? " Alone, it runs the queued messages in parallel, and there are none." : ""}`;
  }
  if (agent?.promotion) return `This agent is promoted to your main checkout. Demote it before you use ${name}.`;
  if (name === "/worktree") {
    return agent && hasWorktree(agent) && !text ? "This agent already works in a worktree." : undefined;
  }
  if (!agent) return `${name} acts on an agent's worktree. Open that agent, and send it there.`;
  if (!hasWorktree(agent)) return "This agent has no worktree: it edits your main checkout. /worktree moves it to one.";
  return text ? `${name} takes no text after it. Send it alone.` : undefined;
}
