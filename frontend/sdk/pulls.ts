import { body, byId, text, type Http, type Schemas } from "./http";

export type Autopilot = Schemas["Autopilot"];
export type CICheck = Schemas["CICheck"];
export type ForgeComment = Schemas["ForgeComment"];
export type ForgeReview = Schemas["ForgeReview"];
export type MergePullRequest = Schemas["MergePullRequest"];
export type OpenPullRequests = Schemas["OpenPullRequests"];
export type Proposal = Schemas["Proposal"];
export type Publication = Schemas["Publication"];
export type Publications = Schemas["Publications"];
export type PullRequest = Schemas["PullRequest"];
export type PullRequestLink = Schemas["PullRequestLink"];
export type PullRequestPolicy = Schemas["PullRequestPolicy"];
export type Push = Schemas["Push"];
export type Repository = Schemas["Repository"];
export type StartAutopilot = Schemas["StartAutopilot"];
export type Thread = Schemas["Thread"];

export function pullCalls({ GET, POST }: Http) {
  return {
    /** The event pull_requests.updated says when to ask again. With fresh, the forge is asked now. */
    publications: (id: string, fresh?: boolean) =>
      body(GET("/v1/agents/{id}/pull-requests", { params: { path: { id }, query: { fresh } } })),
    ciLog: (id: string, root: string, check: string) =>
      text(
        GET("/v1/agents/{id}/pull-requests/log", { params: { path: { id }, query: { root, check } }, parseAs: "text" }),
      ),
    /** Aborting the signal ends the side question, if the agent was asked. */
    draftPullRequests: (id: string, request: Schemas["DraftProposals"] = {}, signal?: AbortSignal) =>
      body(POST("/v1/agents/{id}/pull-requests/draft", { ...byId(id), body: request, signal })),
    push: (id: string, request: Push = {}) => body(POST("/v1/agents/{id}/push", { ...byId(id), body: request })),
    openPullRequests: (id: string, request: OpenPullRequests = {}) =>
      body(POST("/v1/agents/{id}/pull-requests", { ...byId(id), body: request })),
    bringCommits: (id: string, request: Schemas["BringCommits"]) =>
      body(POST("/v1/agents/{id}/pull-requests/bring", { ...byId(id), body: request })),
    replyOnPullRequest: (id: string, reply: Schemas["Reply"]) =>
      body(POST("/v1/agents/{id}/pull-requests/reply", { ...byId(id), body: reply })),
    markPullRequestReady: (id: string, root?: string) =>
      body(POST("/v1/agents/{id}/pull-requests/ready", { ...byId(id), body: { root } })),
    mergePullRequest: (id: string, request: MergePullRequest = {}) =>
      body(POST("/v1/agents/{id}/pull-requests/merge", { ...byId(id), body: request })),
    fixPullRequest: (id: string, root?: string) =>
      body(POST("/v1/agents/{id}/pull-requests/fix", { ...byId(id), body: { root } })),
    setPullRequestPolicy: (id: string, policy: PullRequestPolicy) =>
      body(POST("/v1/agents/{id}/pull-requests/policy", { ...byId(id), body: policy })),

    startAutopilot: (id: string, request: StartAutopilot = {}) =>
      body(POST("/v1/agents/{id}/autopilot", { ...byId(id), body: request })),
    stopAutopilot: (id: string) => body(POST("/v1/agents/{id}/autopilot/stop", byId(id))),
  };
}
