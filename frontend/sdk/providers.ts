import { body, byName, type Http, type Schemas } from "./http";

export type AddProvider = Schemas["AddProvider"];
export type ModelSettings = Schemas["ModelSettings"];
export type Provider = Schemas["Provider"];
export type ProviderModels = Schemas["ProviderModels"];
export type UpdateProvider = Schemas["UpdateProvider"];

export function providerCalls({ GET, POST, PATCH, DELETE }: Http) {
  return {
    providers: () => body(GET("/v1/providers")),
    addProvider: (provider: AddProvider) => body(POST("/v1/providers", { body: provider })),
    updateProvider: (name: string, update: UpdateProvider) =>
      body(PATCH("/v1/providers/{name}", { ...byName(name), body: update })),
    removeProvider: (name: string) => body(DELETE("/v1/providers/{name}", byName(name))),
    setKey: (name: string, key: string) => body(POST("/v1/providers/{name}/key", { ...byName(name), body: { key } })),
    removeKey: (name: string) => body(DELETE("/v1/providers/{name}/key", byName(name))),
  };
}
