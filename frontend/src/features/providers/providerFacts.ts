import type { Model, Provider } from "@sdk";

/** The addresses at which these programs listen unless told otherwise. */
export const localServers = [
  { name: "ollama", label: "Ollama", address: "http://127.0.0.1:11434/v1" },
  { name: "llamacpp", label: "llama.cpp", address: "http://127.0.0.1:8080/v1" },
  { name: "lmstudio", label: "LM Studio", address: "http://127.0.0.1:1234/v1" },
];

const keyPrefixes = { "sk-ant-": "anthropic", "sk-or-": "openrouter", "sk-proj-": "openai", "sk-svcacct-": "openai" };

/** Whose key this plainly is, so that it is not sent to another provider by mistake. */
export function providerOfKey(key: string): string | undefined {
  return Object.entries(keyPrefixes).find(([prefix]) => key.trim().startsWith(prefix))?.[1];
}

export function hostOf({ baseUrl }: Provider): string {
  return URL.canParse(baseUrl) ? new URL(baseUrl).host : baseUrl;
}

/** Where a provider's key is, as the end of a sentence. Undefined when it has none. */
export function keyPlace({ keySource, keyEnv = "a variable" }: Provider): string | undefined {
  const places = {
    environment: `in the daemon’s environment, as ${keyEnv}`,
    keyring: "in your system’s keyring",
    file: "in a file that only you can read",
  };
  return keySource && places[keySource];
}

export function describeKey(provider: Provider): string {
  const place = keyPlace(provider);
  if (!place) return provider.ready ? "Needs no key" : "No key";
  return `${provider.keyHint ? `Key …${provider.keyHint},` : "Key"} ${place}`;
}

/** The models whose name or ID holds every word. */
export function matchingModels(models: Model[], search: string): Model[] {
  const words = search.toLowerCase().split(/\s+/);
  return models.filter(({ id, name }) => words.every((word) => `${id} ${name}`.toLowerCase().includes(word)));
}
