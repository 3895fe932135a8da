import { body, byId, type Http, type Schemas } from "./http";

export type RunScripts = Schemas["RunScripts"];
export type RunScript = Schemas["RunScript"];
export type ScriptRun = Schemas["ScriptRun"];
export type ScriptRef = Schemas["ScriptRef"];
export type StartScript = Schemas["StartScript"];

export function runCalls({ GET, POST }: Http) {
  return {
    scripts: (id: string) => body(GET("/v1/agents/{id}/scripts", byId(id))),
    /** It returns before the page is there. The event runs.updated follows each change of state. */
    startScript: (id: string, request: StartScript = {}) =>
      body(POST("/v1/agents/{id}/scripts/start", { ...byId(id), body: request })),
    stopScript: (id: string, script: ScriptRef = {}) =>
      body(POST("/v1/agents/{id}/scripts/stop", { ...byId(id), body: script })),
  };
}
