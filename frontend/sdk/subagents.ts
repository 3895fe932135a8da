import { body, byId, byName, type Http, type Schemas } from "./http";

export type StartSubagent = Schemas["StartSubagent"];
export type Definition = Schemas["Definition"];
export type DefinitionSpec = Schemas["DefinitionSpec"];
export type DefinitionList = Schemas["DefinitionList"];
export type SaveDefinition = Schemas["SaveDefinition"];
export type Task = Schemas["Task"];
export type TaskList = Schemas["TaskList"];
export type TaskChange = Schemas["TaskChange"];

export function subagentCalls({ GET, POST, DELETE }: Http) {
  return {
    subagents: (id: string) => body(GET("/v1/agents/{id}/subagents", byId(id))),
    /** The parent is told of the result, which starts no turn there. */
    startSubagent: (id: string, request: StartSubagent) =>
      body(POST("/v1/agents/{id}/subagents", { ...byId(id), body: request })),
    subagentHosts: (id: string) => body(GET("/v1/agents/{id}/subagent-hosts", byId(id))),
    /** Replaces the hosts that the agents of its tree may choose for a subagent, and returns the top agent. */
    allowSubagentHosts: (id: string, hosts: string[]) =>
      body(POST("/v1/agents/{id}/subagent-hosts", { ...byId(id), body: { hosts } })),
    /** The list of the agent's whole family. The event tasks.updated names its top agent. */
    tasks: (id: string) => body(GET("/v1/agents/{id}/tasks", byId(id))),
    updateTasks: (id: string, changes: TaskChange[]) =>
      body(POST("/v1/agents/{id}/tasks", { ...byId(id), body: { changes } })),
    definitions: (query: { agent?: string; workspace?: string } = {}) =>
      body(GET("/v1/definitions", { params: { query } })),
    /** Describes a finished subagent, and saves nothing. */
    draftDefinition: (id: string) => body(GET("/v1/agents/{id}/definition", byId(id))),
    saveDefinition: (request: SaveDefinition) => body(POST("/v1/definitions", { body: request })),
    removeDefinition: (name: string) => body(DELETE("/v1/definitions/{name}", byName(name))),
  };
}
