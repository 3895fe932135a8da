import { expect, test } from "vitest";
import { safeUrl } from "./links";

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
