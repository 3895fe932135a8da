import { entriesFromPage } from "@/state/entries";
import { anAgent, anItem } from "@/state/samples";
import type { Item } from "@sdk";
import { expect, test } from "vitest";
import { conversationEffect } from "./rewound";
import { transcriptRows } from "./rows";

const turn = (number: number): Partial<Item>[] => [
  { turn: number, kind: "prompt" },
  { turn: number, kind: "result" },
];
const items = [...turn(1), ...turn(2), ...turn(3), { turn: 3, kind: "notice" as const }, ...turn(4)];
const entries = entriesFromPage({ cursor: 1, items: items.map((fields, index) => anItem(index + 1, fields)) }, []);

function shape(from: number, unfolded: string[]): string[] {
  const rows = transcriptRows({ entries: entries.slice(from), pageStarts: [] }, [2, 3], (key) =>
    unfolded.includes(key),
  );
  return rows.map((row) => (row.kind === "rewound" ? row.summary : row.key + (row.rewound ? "~" : "")));
}

test("rewound turns fold into one row, and the notice that follows them stays in sight", () => {
  expect(shape(0, [])).toEqual(["start", "1", "2", "Turns 2 to 3 were rewound", "7", "8", "9"]);
});

test("a fold stays open when an older page adds to it", () => {
  expect(shape(4, ["6/rewound"])).toEqual(["Turn 3 was rewound", "5~", "6~", "7", "8", "9"]);
  expect(shape(2, ["6/rewound"]).slice(0, 3)).toEqual(["Turns 2 to 3 were rewound", "3~", "4~"]);
});

test("rewound turns are not forgotten twice, and going to one brings it back", () => {
  const agent = anAgent({ turns: 4, rewoundTurns: [2, 3] });
  expect(conversationEffect(agent, 0)).toContain("forgets 2 later turns");
  expect(conversationEffect(agent, 1)).toContain("forgets 1 later turn.");
  expect(conversationEffect(agent, 3)).toContain("knows again");
  expect(conversationEffect(agent, 4)).toBeUndefined();
});
