import { artifactCalls } from "./artifacts";
import { checkCalls } from "./checks";
import { forecastCalls } from "./forecast";
import { landingCalls } from "./landing";
import { moveCalls } from "./move";
import { bestOfCalls } from "./bestof";
import { planCalls } from "./plan";
import { subagentCalls } from "./subagents";
import { forgeCalls } from "./forges";
import { gatherCalls } from "./gather";
import { originCalls } from "./origins";
import { evidenceCalls } from "./evidence";
import { fileCalls } from "./files";
import { historyCalls } from "./history";
import { hostCalls } from "./hosts";
import { notificationCalls } from "./notifications";
import { providerCalls } from "./providers";
import { pullCalls } from "./pulls";
import { reviewCalls } from "./review";
import { desktopCalls } from "./desktop";
import { runCalls } from "./runs";
import { terminalCalls } from "./terminals";
import { body, byId, byName, createHttp, text } from "./http";
import type { Endpoint } from "./transport";
import type {
  AddRule,
  AnswerApproval,
  AnswerApprovals,
  AnswerQuestion,
  Apply,
  Rewind,
  SaveHarness,
  SendMessage,
  StartAgent,
  UpdateAgent,
  UpdateMessage,
  UpdateSettings,
} from "./types";

export type Client = ReturnType<typeof createClient>;

/** Every method resolves to the answer's body or throws an ApiError. */
export function createClient(endpoint: Endpoint) {
  const http = createHttp(endpoint);
  const { GET, POST, PATCH, DELETE } = http;

  return {
    ...fileCalls(http),
    ...historyCalls(http),
    ...hostCalls(http),
    ...notificationCalls(http),
    ...providerCalls(http),
    ...forgeCalls(http),
    ...pullCalls(http),
    ...reviewCalls(http),
    ...runCalls(http),
    ...desktopCalls(http),
    ...checkCalls(http),
    ...artifactCalls(http),
    ...forecastCalls(http),
    ...landingCalls(http),
    ...moveCalls(http),
    ...bestOfCalls(http),
    ...planCalls(http),
    ...subagentCalls(http),
    ...gatherCalls(http),
    ...originCalls(http),
    ...evidenceCalls(http),
    ...terminalCalls(http),

    login: (code: string) => body(POST("/v1/login", { body: { code } })),
    daemon: () => body(GET("/v1/daemon")),
    settings: () => body(GET("/v1/settings")),
    updateSettings: (update: UpdateSettings) => body(PATCH("/v1/settings", { body: update })),
    saveHarness: (harness: SaveHarness) => body(POST("/v1/settings/harnesses", { body: harness })),
    removeHarness: (name: string) => body(DELETE("/v1/settings/harnesses/{name}", byName(name))),
    sandbox: () => body(GET("/v1/sandbox")),
    doctor: () => body(GET("/v1/doctor")),
    startDemo: () => body(POST("/v1/demo")),
    startParallelDemo: () => body(POST("/v1/demo/parallel")),

    workspaces: () => body(GET("/v1/workspaces")),
    addWorkspace: (roots: string[], name?: string, host?: string) =>
      body(POST("/v1/workspaces", { body: { roots, name, host } })),
    trustWorkspace: (id: string) => body(POST("/v1/workspaces/{id}/trust", byId(id))),
    approveSetup: (id: string) => body(POST("/v1/workspaces/{id}/approve-setup", byId(id))),
    bases: (id: string) => body(GET("/v1/workspaces/{id}/bases", byId(id))),
    fetchBase: (id: string, branch: string) =>
      body(POST("/v1/workspaces/{id}/fetch", { ...byId(id), body: { branch } })),
    workspaceConfig: (id: string, harness?: string) =>
      body(GET("/v1/workspaces/{id}/config", { params: { path: { id }, query: { harness } } })),
    removeWorkspace: async (id: string) => {
      await DELETE("/v1/workspaces/{id}", byId(id));
    },

    harnesses: () => body(GET("/v1/harnesses")),
    installHarness: (name: string) => body(POST("/v1/harnesses/{name}/install", byName(name))),
    models: (name: string) => body(GET("/v1/harnesses/{name}/models", byName(name))),
    logInHarness: (name: string) => body(POST("/v1/harnesses/{name}/login", byName(name))),

    agents: (query: { archived?: "true" | "false" | "all"; limit?: number; before?: string }) =>
      body(GET("/v1/agents", { params: { query } })),
    agent: (id: string) => body(GET("/v1/agents/{id}", byId(id))),
    /** Calls with the same key start one agent between them. */
    startAgent: (start: StartAgent, key?: string) =>
      body(POST("/v1/agents", { body: start, params: { header: { "Idempotency-Key": key } } })),
    updateAgent: (id: string, update: UpdateAgent) => body(PATCH("/v1/agents/{id}", { ...byId(id), body: update })),
    stopAgent: (id: string) => body(POST("/v1/agents/{id}/stop", byId(id))),
    continueAgent: (id: string) => body(POST("/v1/agents/{id}/continue", byId(id))),
    pauseAgent: (id: string) => body(POST("/v1/agents/{id}/pause", byId(id))),
    continueLater: (id: string, at?: string) =>
      body(POST("/v1/agents/{id}/continue-later", { ...byId(id), body: { at } })),
    pauseAll: () => body(POST("/v1/pause-all")),
    continueAll: () => body(POST("/v1/continue-all")),
    usage: (days?: number) => body(GET("/v1/usage", { params: { query: { days } } })),
    agentConfig: (id: string) => body(GET("/v1/agents/{id}/config", byId(id))),
    sendMessage: (id: string, text: string, more: Omit<SendMessage, "text"> = {}) =>
      body(POST("/v1/agents/{id}/messages", { ...byId(id), body: { text, ...more } })),
    message: (id: string, message: string) =>
      body(GET("/v1/agents/{id}/messages/{message}", { params: { path: { id, message } } })),
    updateMessage: (id: string, message: string, update: UpdateMessage) =>
      body(PATCH("/v1/agents/{id}/messages/{message}", { params: { path: { id, message } }, body: update })),
    attachment: (id: string, attachment: string) =>
      body(GET("/v1/agents/{id}/attachments/{attachment}", { params: { path: { id, attachment } }, parseAs: "blob" })),
    /** Aborting the signal ends the side question. */
    btw: (id: string, question: string, signal?: AbortSignal) =>
      body(POST("/v1/agents/{id}/btw", { ...byId(id), body: { question }, signal })),
    removeMessage: (id: string, message: string) =>
      body(DELETE("/v1/agents/{id}/messages/{message}", { params: { path: { id, message } } })),
    answerSetup: (id: string, action: "approve" | "retry" | "skip") =>
      body(POST("/v1/agents/{id}/setup", { ...byId(id), body: { action } })),
    answerApproval: (id: string, number: number, decision: AnswerApproval["decision"], always?: string[]) =>
      body(
        POST("/v1/agents/{id}/approvals/{number}", { params: { path: { id, number } }, body: { decision, always } }),
      ),
    answerQuestion: (id: string, number: number, answer: AnswerQuestion) =>
      body(POST("/v1/agents/{id}/questions/{number}", { params: { path: { id, number } }, body: answer })),
    approvals: () => body(GET("/v1/approvals")),
    answerApprovals: (answer: AnswerApprovals) => body(POST("/v1/approvals", { body: answer })),
    rules: () => body(GET("/v1/rules")),
    addRule: (rule: AddRule) => body(POST("/v1/rules", { body: rule })),
    removeRule: (id: string) => body(DELETE("/v1/rules/{id}", byId(id))),

    turns: (id: string) => body(GET("/v1/agents/{id}/turns", byId(id))),
    items: (id: string, query: { before?: number; limit?: number }) =>
      body(GET("/v1/agents/{id}/items", { params: { path: { id }, query } })),
    output: (id: string, number: number) =>
      text(GET("/v1/agents/{id}/items/{number}/output", { params: { path: { id, number } }, parseAs: "text" })),

    previewApply: (id: string) => body(GET("/v1/agents/{id}/apply", byId(id))),
    apply: (id: string, apply: Apply = {}) => body(POST("/v1/agents/{id}/apply", { ...byId(id), body: apply })),
    resolve: (id: string) => body(POST("/v1/agents/{id}/resolve", byId(id))),

    previewPromote: (id: string) => body(GET("/v1/agents/{id}/promote", byId(id))),
    promote: (id: string) => body(POST("/v1/agents/{id}/promote", byId(id))),
    demote: (id: string, force = false) => body(POST("/v1/agents/{id}/demote", { ...byId(id), body: { force } })),
    previewRewind: (id: string, turn: number) =>
      body(GET("/v1/agents/{id}/rewind", { params: { path: { id }, query: { turn } } })),
    rewind: (id: string, rewind: Rewind) => body(POST("/v1/agents/{id}/rewind", { ...byId(id), body: rewind })),
    discard: (id: string) => body(POST("/v1/agents/{id}/discard", byId(id))),
    restore: (id: string) => body(POST("/v1/agents/{id}/restore", byId(id))),
    cleanup: () => body(POST("/v1/cleanup")),
    emptyTrash: (includeUnsaved = false) => body(POST("/v1/trash/empty", { body: { includeUnsaved } })),
    diskUse: () => body(GET("/v1/disk")),

    operations: (query: { before?: string; limit?: number }) => body(GET("/v1/operations", { params: { query } })),
    undo: (id: string) => body(POST("/v1/operations/{id}/undo", byId(id))),
  };
}
