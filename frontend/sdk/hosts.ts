import { body, byId, byName, type Http, type Schemas } from "./http";
import { openTerminalSocket } from "./terminalSocket";

export type AddHost = Schemas["AddHost"];
export type AnswerHostPrompt = Schemas["AnswerHostPrompt"];
export type Host = Schemas["Host"];
export type HostCheck = Schemas["HostCheck"];
export type HostFinding = Schemas["HostFinding"];
export type HostList = Schemas["HostList"];
export type HostPrompt = Schemas["HostPrompt"];
export type HostRemedy = Schemas["HostRemedy"];
export type HostSecret = Schemas["HostSecret"];
export type HostSecrets = Schemas["HostSecrets"];
export type HostSpec = Schemas["HostSpec"];
export type KubernetesSpec = Schemas["KubernetesSpec"];
export type SaveHostServer = Schemas["SaveHostServer"];
export type UpdateHost = Schemas["UpdateHost"];

export function hostCalls({ GET, POST, PATCH, DELETE, endpoint }: Http) {
  const terminalAt = (name: string, terminal: string) => ({ params: { path: { name, terminal } } });
  return {
    hosts: () => body(GET("/v1/hosts")),
    /** It contacts nothing. checkHost then sets the host up. */
    addHost: (host: AddHost) => body(POST("/v1/hosts", { body: host })),
    updateHost: (name: string, update: UpdateHost) =>
      body(PATCH("/v1/hosts/{name}", { ...byName(name), body: update })),
    removeHost: (name: string, force = false) =>
      body(DELETE("/v1/hosts/{name}", { params: { path: { name }, query: { force } } })),
    /** A host that cannot be reached is a finding, not an error. */
    checkHost: (name: string, check: Schemas["CheckHost"] = {}, signal?: AbortSignal) =>
      body(POST("/v1/hosts/{name}/check", { ...byName(name), body: check, signal })),
    installOnHost: (name: string, harness: string) =>
      body(POST("/v1/hosts/{name}/harnesses/{harness}/install", { params: { path: { name, harness } } })),
    answerHostPrompt: async (id: string, answer: AnswerHostPrompt) => {
      await POST("/v1/host-prompts/{id}", { ...byId(id), body: answer });
    },

    hostSecrets: (name: string) => body(GET("/v1/hosts/{name}/secrets", byName(name))),
    sendHostSecret: (name: string, secret: Schemas["SendHostSecret"]) =>
      body(POST("/v1/hosts/{name}/secrets", { ...byName(name), body: secret })),
    withdrawHostSecret: (name: string, secret: string) =>
      body(DELETE("/v1/hosts/{name}/secrets/{secret}", { params: { path: { name, secret } } })),
    saveHostServer: (name: string, server: SaveHostServer) =>
      body(POST("/v1/hosts/{name}/mcp-servers", { ...byName(name), body: server })),
    removeHostServer: (name: string, server: string) =>
      body(DELETE("/v1/hosts/{name}/mcp-servers/{server}", { params: { path: { name, server } } })),

    openHostTerminal: (name: string, request: Schemas["OpenHostTerminal"] = {}) =>
      body(POST("/v1/hosts/{name}/terminals", { ...byName(name), body: request })),
    hostTerminal: (name: string, id: string) =>
      body(GET("/v1/hosts/{name}/terminals/{terminal}", terminalAt(name, id))),
    closeHostTerminal: (name: string, id: string) =>
      body(DELETE("/v1/hosts/{name}/terminals/{terminal}", terminalAt(name, id))),
    attachHostTerminal: (name: string, id: string) =>
      openTerminalSocket(endpoint, `/v1/hosts/${encodeURIComponent(name)}/terminals/${encodeURIComponent(id)}`),
  };
}
