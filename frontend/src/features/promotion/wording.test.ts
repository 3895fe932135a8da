import { expect, test } from "vitest";
import { describePromotion } from "./wording";

const promotion = (parked: number, ...roots: string[]) => ({
  operation: "o",
  parked,
  roots: roots.map((root) => ({ root, worktree: "", userBranch: "main" })),
});

test("the banner names the roots, and speaks of parked work only when there is some", () => {
  expect(describePromotion(promotion(0, "/src/shop"))).toBe("It works in your main checkout of shop.");
  expect(describePromotion(promotion(1, "/api", "/web", "/lib"))).toBe(
    "It works in your main checkouts of api, web and lib. Your changes to 1 file are parked.",
  );
});
