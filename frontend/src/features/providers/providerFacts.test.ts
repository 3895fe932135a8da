import type { Provider } from "@sdk";
import { expect, test } from "vitest";
import { describeKey, hostOf, matchingModels, providerOfKey } from "./providerFacts";

function provider(fields: Partial<Provider>): Provider {
  return { name: "p", label: "P", api: "openai-chat", baseUrl: "", ready: true, ...fields };
}

test("a key names its provider only when its prefix leaves no doubt", () => {
  const keys = [" sk-ant-made-up\n", "sk-or-v1-made-up", "sk-proj-made-up", "sk-made-up", ""];
  expect(keys.map(providerOfKey)).toEqual(["anthropic", "openrouter", "openai", undefined, undefined]);
});

test.each<[Partial<Provider>, string]>([
  [{ ready: false }, "No key"],
  [{}, "Needs no key"],
  [{ keySource: "keyring", keyHint: "1234" }, "Key …1234, in your system’s keyring"],
  [{ keySource: "environment", keyEnv: "P_KEY" }, "Key in the daemon’s environment, as P_KEY"],
])("%o says where its key is", (fields, text) => {
  expect(describeKey(provider(fields))).toBe(text);
});

test("a host is shown without its credentials or path, and a broken address as it is", () => {
  expect(hostOf(provider({ baseUrl: "https://me:secret@models.example:8443/v1" }))).toBe("models.example:8443");
  expect(hostOf(provider({ baseUrl: "not an address" }))).toBe("not an address");
});

test("models are found by any words, in any case", () => {
  const models = [
    { id: "p/small-coder", name: "Small Coder" },
    { id: "p/large", name: "Large Coder" },
  ];
  expect(matchingModels(models, " CODER small")).toEqual([models[0]]);
  expect(matchingModels(models, "")).toEqual(models);
});
