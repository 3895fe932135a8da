import { expect, test } from "vitest";
import { pageAt, typedPath, whyNotFramed } from "./address";

const server = "http://localhost:20000/shop/";

test.each([
  ["", "/"],
  [" cart?item=1#top ", "/cart?item=1#top"],
  ["/a b/ü", "/a%20b/%C3%BC"],
  ["//example.invalid/x", "/example.invalid/x"],
  ["\\\\example.invalid", "/example.invalid"],
  ["@example.invalid", "/@example.invalid"],
  ["javascript:alert(1)", "/javascript:alert(1)"],
  ["localhost:20000/cart", "/cart"],
  ["http://127.0.0.1:20000/cart", "/cart"],
  ["http://localhost:20001/", undefined],
  ["https://example.invalid:20000/", undefined],
  ["wails://wails/", undefined],
  ["http://", undefined],
])("the typed address %j is the path %j", (typed, path) => {
  expect(typedPath(server, typed)).toBe(path);
  expect(new URL(pageAt(server, path)).origin).toBe("http://localhost:20000");
});

test("a page is framed only where that is safe and would work", () => {
  const plain = { own: ["wails://wails", "http://127.0.0.1:4000", ""], bridgeExposed: false, refusesFrames: false };
  expect(whyNotFramed(server, plain)).toBeUndefined();
  expect(whyNotFramed("http://localhost:4000/", plain)).toContain("its own");
  expect(whyNotFramed("http://127.0.0.1:20000/", plain)).toContain("its own");
  expect(whyNotFramed("https://localhost:20000/", plain)).toContain("HTTPS");
  expect(whyNotFramed(server, { ...plain, bridgeExposed: true })).toContain("this system");
  expect(whyNotFramed(server, { ...plain, refusesFrames: true })).toContain("X-Frame-Options");
});
