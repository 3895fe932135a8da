import type {
  Agent,
  Checkout,
  DaemonEvent,
  Harness,
  Item,
  Operation,
  Publication,
  PullRequest,
  PullRequestLink,
  Settings,
  Thread,
  Usage,
} from "@sdk";

// Builders of API values, for tests.

const time = "2026-01-01T12:00:00Z";

export function aCheckout(fields: Partial<Checkout> = {}, changedFiles = 0): Checkout {
  return {
    root: "/shop",
    path: "/worktrees/shop/task",
    branch: "spinney/task",
    kind: "worktree",
    base: "",
    baseBranch: "main",
    changes: { files: changedFiles, added: 0, removed: 0, tree: "", head: "" },
    ...fields,
  };
}

export function anAgent(fields: Partial<Agent> = {}, changedFiles = 0): Agent {
  return {
    id: "a",
    title: "Task",
    status: "done",
    harness: "claude",
    host: "local",
    parent: null,
    checkouts: [aCheckout({}, changedFiles)],
    epoch: 1,
    workspace: "w",
    model: "",
    permissions: "edits",
    activity: "",
    turns: 1,
    queue: [],
    usage: aUsage(),
    context: { used: 0, size: 0, compactions: 0 },
    budget: {},
    pinned: false,
    archived: false,
    unread: false,
    settled: false,
    createdAt: time,
    statusAt: time,
    ...fields,
  };
}

export function aUsage(fields: Partial<Usage> = {}): Usage {
  return { inputTokens: 0, outputTokens: 0, turns: 0, seconds: 0, ...fields };
}

export function aHarness(name: string, fields: Partial<Harness> = {}): Harness {
  return { name, label: name, state: "ready", detail: "", ...fields };
}

export function someSettings(fields: Partial<Settings> = {}): Settings {
  return {
    path: "/home/settings.json",
    autopilotMaxRounds: 5,
    forgePollSeconds: 15,
    defaultHarness: "claude",
    maxWorkingAgents: 16,
    worktreeMaxCount: 25,
    worktreeCleanupIntervalHours: 6,
    trashRetentionDays: 7,
    snapshotRetentionDays: 30,
    defaultModel: "",
    fallbackModel: "",
    agentBudget: {},
    dailyBudget: {},
    unpriced: { tokensPerUsd: 200_000, minutesPerUsd: 5 },
    onLimit: { action: "ask" },
    stallMinutes: 10,
    sandbox: "auto",
    sandboxWritable: [],
    maxRestarts: 2,
    ide: "auto",
    ideCommand: [],
    terminalShell: [],
    notifications: { done: true, failed: true, needsYou: true, raiseWhenDone: false },
    maxRunningChecks: 2,
    checkTimeoutMinutes: 10,
    checkAfterTurn: true,
    maxSubagents: 50,
    conflictForecast: true,
    landMethod: "merge",
    modelAliases: {},
    harnesses: [],
    ...fields,
  };
}

export function anOperation(fields: Partial<Operation> = {}): Operation {
  return {
    id: "o",
    kind: "apply",
    state: "done",
    summary: "Apply",
    fileCount: 0,
    files: [],
    createdAt: time,
    ...fields,
  };
}

export function anItem(number: number, fields: Partial<Item> = {}): Item {
  return { number, turn: 1, kind: "message", createdAt: time, ...fields };
}

export function itemUpdated(cursor: number, item: Item): DaemonEvent {
  return { cursor, kind: "item.updated", time, agentId: "a", item };
}

export function itemAppended(cursor: number, item: number, text: string): DaemonEvent {
  return { cursor, kind: "item.appended", time, agentId: "a", appended: { item, text } };
}

const repository = { forge: "https://git.example.com", name: "team/shop" };
const pullFields = {
  repository,
  number: 7,
  url: "https://git.example.com/team/shop/pulls/7",
  base: "main",
  head: "spinney/task",
  headRepository: repository.name,
  state: "open",
  mergeable: "clean",
} as const;

export function aPullLink(fields: Partial<PullRequestLink> = {}): PullRequestLink {
  return { ...pullFields, root: "/shop", ...fields };
}

export function aPullRequest(fields: Partial<PullRequest> = {}): PullRequest {
  return {
    ...pullFields,
    title: "Task",
    body: "",
    author: "owner",
    draft: false,
    baseCommit: "b",
    headCommit: "h",
    ci: [],
    reviews: [],
    threads: [],
    comments: [],
    updatedAt: time,
    ...fields,
  };
}

export function aThread(fields: Partial<Thread> = {}): Thread {
  return { id: "t", path: "price.go", side: "new", line: 3, commit: "h", comments: [], ...fields };
}

export function aPublication(fields: Partial<Publication> = {}): Publication {
  const counts = { uncommitted: 0, unpushed: 0, unpulled: 0 };
  return {
    root: "/shop",
    branch: "spinney/task",
    base: "main",
    repository,
    ...counts,
    next: "open",
    why: "",
    ...fields,
  };
}
