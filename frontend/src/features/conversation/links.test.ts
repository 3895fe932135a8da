import { expect, test } from "vitest";
import { fileInCode, fileInLink, safeUrl } from "./links";

test.each(["https://example.com/a?b#c", "http://example.com/", "mailto:a@example.com"])("%s may open", (url) => {
  expect(safeUrl(url)).toBe(url);
});

test.each([
  "javascript:alert(1)",
  " JaVa\tScript:alert(1)",
  "data:text/html,x",
  "file:///etc/passwd",
  "wails://wails/",
  "//example.com",
  "src/main.go",
  "#/settings",
  "",
])("%j may not", (url) => {
  expect(safeUrl(url)).toBe("");
});

test.each([
  ["price.go", { path: "price.go" }],
  ["src/a.test.ts:12:3", { path: "src/a.test.ts", line: 12 }],
  ["/work/shop/lib/x.unusual:4-9", { path: "/work/shop/lib/x.unusual", line: 4 }],
  ["app/[id]/ページ.tsx#L7", { path: "app/[id]/ページ.tsx", line: 7 }],
  ["Makefile", { path: "Makefile" }],
  [".env", { path: ".env" }],
  ["user.name", undefined],
  [".go", undefined],
  ["*.go", undefined],
  ["go test ./price.go", undefined],
  ["/api/checkout", undefined],
  ["net/http.Client", undefined],
  ["https://example.com/a.js", undefined],
])("the code %s names %o", (code, file) => {
  expect(fileInCode(code)).toEqual(file);
});

test.each([
  ["docs/my%20notes.md#usage", { path: "docs/my notes.md" }],
  ["file:///work/shop/price.go#L3-L5", { path: "/work/shop/price.go", line: 3 }],
  ["price.go:3", { path: "price.go", line: 3 }],
  ["#/settings", undefined],
  ["//example.com/a.js", undefined],
  ["javascript:alert(1)", undefined],
  [" JaVa\tScript:alert(1)", undefined],
  ["https://example.com/a.js", undefined],
  ["100%", undefined],
])("the link %s leads to %o", (url, file) => {
  expect(fileInLink(url)).toEqual(file);
});
