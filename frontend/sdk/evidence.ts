import { body, byId, type Http, type Schemas } from "./http";

export type Evidence = Schemas["Evidence"];
export type FileRead = Schemas["FileRead"];
export type CommandRun = Schemas["CommandRun"];
export type Dependant = Schemas["Dependant"];
export type Stated = Schemas["Stated"];

export function evidenceCalls({ GET }: Http) {
  return {
    evidence: (id: string) => body(GET("/v1/agents/{id}/evidence", byId(id))),
  };
}
