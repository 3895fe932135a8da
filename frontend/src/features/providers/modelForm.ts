import { parseNumber } from "@/ui/fieldText";
import type { ModelSettings, Provider, UpdateProvider } from "@sdk";

export const sizeLabels = { contextTokens: "Context, in tokens", outputTokens: "Longest reply, in tokens" };
export const priceLabels = { input: "Input", output: "Output", cacheRead: "Cache read", cacheWrite: "Cache write" };

export type Size = keyof typeof sizeLabels;
export type Price = keyof typeof priceLabels;
export type Ability = "unset" | "yes" | "no";

/** A model as its fields hold it. */
export interface ModelForm extends Record<Size | Price | "id", string> {
  images: Ability;
  reasoning: Ability;
}

const abilities = { unset: undefined, yes: true, no: false };

// String() would write a tiny price with an exponent, which the field refuses.
const numberText = (value?: number) => value?.toLocaleString("en-US", { maximumFractionDigits: 20 }) ?? "";
const ability = (value?: boolean): Ability => (value === undefined ? "unset" : value ? "yes" : "no");

export function modelForm(id = "", { prices, ...model }: ModelSettings = {}): ModelForm {
  return {
    id,
    contextTokens: numberText(model.contextTokens),
    outputTokens: numberText(model.outputTokens),
    images: ability(model.images),
    reasoning: ability(model.reasoning),
    input: numberText(prices?.input),
    output: numberText(prices?.output),
    cacheRead: numberText(prices?.cacheRead),
    cacheWrite: numberText(prices?.cacheWrite),
  };
}

export function providerForm({ timeoutSeconds, models = {} }: Provider) {
  return {
    timeout: numberText(timeoutSeconds),
    models: Object.entries(models).map(([id, model]) => modelForm(id, model)),
  };
}

/** Throws an error that names the field which is wrong. */
export function readProviderForm(timeout: string, forms: ModelForm[]): UpdateProvider {
  const models = new Map<string, ModelSettings>();
  for (const form of forms) {
    const id = form.id.trim();
    if (!id) throw new Error("Give each model its ID, or remove it.");
    if (models.has(id)) throw new Error(`${id} is there twice.`);
    models.set(id, readModel(id, form));
  }
  return { timeoutSeconds: readNumber("Time-out", timeout) ?? 0, models: Object.fromEntries(models) };
}

function readModel(id: string, form: ModelForm): ModelSettings {
  const size = (key: Size) => readNumber(`${sizeLabels[key]}, of ${id}`, form[key], true);
  const price = (key: Price) => readNumber(`${priceLabels[key]} price of ${id}`, form[key].replace("$", ""));
  const prices = {
    input: price("input"),
    output: price("output"),
    cacheRead: price("cacheRead"),
    cacheWrite: price("cacheWrite"),
  };
  const priced = Object.values(prices).some((each) => each !== undefined);
  if (priced && (prices.input === undefined || prices.output === undefined))
    throw new Error(`Give ${id} both an input and an output price, or no prices.`);
  return {
    contextTokens: size("contextTokens"),
    outputTokens: size("outputTokens"),
    images: abilities[form.images],
    reasoning: abilities[form.reasoning],
    prices: priced ? prices : undefined,
  };
}

function readNumber(name: string, text: string, whole = false): number | undefined {
  try {
    return text.trim() ? parseNumber(text, { whole }) : undefined;
  } catch (cause) {
    throw new Error(`${name}: ${(cause as Error).message}`, { cause });
  }
}
