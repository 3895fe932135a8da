import { body, byId, type Http, type Schemas } from "./http";
import { openTerminalSocket } from "./terminalSocket";

export type Terminal = Schemas["Terminal"];
export type TerminalExit = Schemas["TerminalExit"];
export type TerminalSize = Schemas["TerminalSize"];
export type TerminalMessage = Schemas["TerminalMessage"];

export function terminalCalls({ GET, POST, DELETE, endpoint }: Http) {
  return {
    terminals: (agent?: string) => body(GET("/v1/terminals", { params: { query: { agent } } })),
    terminal: (id: string) => body(GET("/v1/terminals/{id}", byId(id))),
    openTerminal: (agentId: string, request: Schemas["OpenTerminal"] = {}) =>
      body(POST("/v1/agents/{id}/terminals", { ...byId(agentId), body: request })),
    restartTerminal: (id: string) => body(POST("/v1/terminals/{id}/restart", byId(id))),
    closeTerminal: (id: string) => body(DELETE("/v1/terminals/{id}", byId(id))),
    /** Binary messages are output and input, and text ones a TerminalMessage. Output pauses until it is reported as shown. */
    attachTerminal: (id: string) => openTerminalSocket(endpoint, `/v1/terminals/${encodeURIComponent(id)}`),
  };
}
