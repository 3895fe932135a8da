import { body, byId, text, type Http, type Schemas } from "./http";

export type Check = Schemas["Check"];
export type CheckCommand = Schemas["CheckCommand"];
export type AgentChecks = Schemas["AgentChecks"];
export type ProjectChecks = Schemas["ProjectChecks"];
export type WorkspaceChecks = Schemas["WorkspaceChecks"];
export type RunChecks = Schemas["RunChecks"];
export type ApproveChecks = Schemas["ApproveChecks"];
export type SaveChecks = Schemas["SaveChecks"];

export function checkCalls({ GET, POST }: Http) {
  return {
    /** It looks at the agent's files, so that a result which has gone stale says so. */
    checks: (id: string) => body(GET("/v1/agents/{id}/checks", byId(id))),
    /** Unless asked to wait, it returns once they are queued. The agent's own `checks` then follow each change. */
    runChecks: (id: string, request: RunChecks = {}) =>
      body(POST("/v1/agents/{id}/checks/run", { ...byId(id), body: request })),
    stopChecks: (id: string) => body(POST("/v1/agents/{id}/checks/stop", byId(id))),
    fixChecks: (id: string) => body(POST("/v1/agents/{id}/checks/fix", byId(id))),
    checkOutput: (id: string, check: string, tail = 0) =>
      text(
        GET("/v1/agents/{id}/checks/{check}/output", {
          params: { path: { id, check }, query: { tail } },
          parseAs: "text",
        }),
      ),

    workspaceChecks: (id: string) => body(GET("/v1/workspaces/{id}/checks", byId(id))),
    approveChecks: (id: string, request: ApproveChecks) =>
      body(POST("/v1/workspaces/{id}/checks/approve", { ...byId(id), body: request })),
    saveChecks: (id: string, request: SaveChecks) =>
      body(POST("/v1/workspaces/{id}/checks", { ...byId(id), body: request })),
  };
}
