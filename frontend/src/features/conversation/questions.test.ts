import type { Ask, Question } from "@sdk";
import { expect, test } from "vitest";
import { completeAnswers, summariseQuestion, toggleOption } from "./questions";

const options = [
  { id: "pg", label: "Postgres" },
  { id: "lite", label: "SQLite" },
];
const database: Ask = { id: "db", text: "Which database?", options };
const name: Ask = { id: "name", text: "What name?", freeText: true };

test("one choice replaces another, several keep their order, and any can be taken back", () => {
  expect(toggleOption(database, ["pg"], "lite")).toEqual(["lite"]);
  expect(toggleOption({ ...database, multiple: true }, ["lite"], "pg")).toEqual(["pg", "lite"]);
  expect(toggleOption(database, ["pg"], "pg")).toEqual([]);
});

test("answers are complete only when every ask has one", () => {
  const draft = (text: string) => new Map(Object.entries({ db: { options: ["pg"] }, name: { text } }));
  expect(completeAnswers([database, name], draft(" \n"))).toBeUndefined();
  expect(completeAnswers([database, name], draft(" shop "))).toEqual([
    { ask: "db", options: ["pg"], text: "" },
    { ask: "name", options: [], text: "shop" },
  ]);
});

const answers = [
  { ask: "name", text: "shop" },
  { ask: "db", options: ["pg"], text: "version 16" },
];

test.each<[Question, string, string]>([
  [{ state: "answered", asks: [database, name], answers }, "You answered", "Postgres, version 16 · shop"],
  [{ state: "skipped", asks: [database] }, "Question skipped", "Which database?"],
  [{ state: "cancelled", plan: "1. Go", title: "Go" }, "Plan not answered", "Go"],
  [{ state: "rejected", plan: "1. Go", feedback: "Too risky" }, "Plan rejected", "Too risky"],
])("a question that is over is one line: %#", (question, outcome, detail) => {
  expect(summariseQuestion(question)).toEqual({ outcome, detail });
});
