import { expect, test } from "vitest";
import { filledPaths, knownFolders, withPath } from "./paths";

test("blank and repeated fields are not sent, and a blank one is filled first", () => {
  expect(filledPaths([" /api ", "", "/web", "/api"])).toEqual(["/api", "/web"]);
  expect(withPath(["/api", " "], "/web")).toEqual(["/api", "/web"]);
  expect(withPath(["/api"], "/web")).toEqual(["/api", "/web"]);
});

test("each known folder is offered once, and neither the demo nor one already chosen is", () => {
  const workspace = (roots: string[], demo = false) => ({
    id: "",
    name: "",
    trusted: true,
    createdAt: "",
    roots,
    demo,
  });
  const all = [workspace(["/api"]), workspace(["/demo"], true), workspace(["/web", "/api", "/lib"])];
  expect(knownFolders(all, ["/lib"])).toEqual(["/web", "/api"]);
});
