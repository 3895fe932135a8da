import { body, type Http, type Schemas } from "./http";

export type Forge = Schemas["Forge"];
export type SaveForge = Schemas["SaveForge"];

export function forgeCalls({ GET, POST }: Http) {
  return {
    forges: () => body(GET("/v1/forges")),
    saveForge: (forge: SaveForge) => body(POST("/v1/forges", { body: forge })),
    checkForge: (url: string) => body(POST("/v1/forges/check", { body: { url } })),
    removeForge: (url: string) => body(POST("/v1/forges/remove", { body: { url } })),
  };
}
