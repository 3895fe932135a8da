import { expect, test } from "vitest";
import { modelForm, readProviderForm, type ModelForm } from "./modelForm";

test("a model comes back from its fields as it went in", () => {
  const big = { contextTokens: 131072, images: false, prices: { input: 0, output: 2.5, cacheRead: 0.0000001 } };
  const forms = [modelForm("big", big), modelForm(" __proto__ ")];
  expect(JSON.stringify(readProviderForm("", forms))).toBe(
    `{"timeoutSeconds":0,"models":{"big":${JSON.stringify(big)},"__proto__":{}}}`,
  );
});

test.each<[Partial<ModelForm>, string]>([
  [{ id: " " }, "Give each model its ID"],
  [{ id: "big" }, "big is there twice"],
  [{ contextTokens: "1.5" }, "Context, in tokens, of small: Type a whole number"],
  [{ input: "0,5", output: "1" }, "Input price of small: Type a number"],
  [{ cacheRead: "$1" }, "Give small both an input and an output price"],
])("%o is refused", (change, message) => {
  expect(() => readProviderForm("60", [modelForm("big"), { ...modelForm("small"), ...change }])).toThrow(message);
});
