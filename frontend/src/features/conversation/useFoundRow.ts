import { hasOlder, loadOlder, type Conversation } from "@/state/conversations";
import { useFound, type Found } from "@/state/found";
import type { Agent } from "@sdk";
import { useEffect, useEffectEvent, useMemo, type RefObject } from "react";
import { useOpenFolds } from "./Fold";
import "./found.css";
import { foldsAround, rowOfMatch } from "./foundRow";
import { transcriptRows, type Row } from "./rows";

/** Rows get their true heights as they are drawn, so a match is centred again until it has kept still this long. */
const stillFrames = 4;
const maxFrames = 60;

interface Options {
  agent: Agent;
  conversation: Conversation;
  rows: Row[];
  scroller: RefObject<HTMLElement | null>;
  leaveEnd: () => void;
}

/** Loads, unfolds, scrolls to and marks what a search found. Draw the row that it returns, with `data-found`. */
export function useFoundRow({ agent, conversation, rows, scroller, leaveEnd }: Options) {
  const found = useFound(({ found }) => (found?.agentId === agent.id ? found : undefined));
  const reached = useFound((state) => state.reached);
  const first = conversation.entries?.[0]?.item.number ?? 1;
  const missing = found && hasOlder(conversation) ? Math.max(0, first - found.item) : 0;
  const loading = missing > 0 && !reached && !conversation.error;
  useEffect(() => {
    if (loading) void loadOlder(agent.id, missing);
  }, [loading, missing, agent.id]);

  const due = found && missing === 0 && !reached ? found : undefined;
  const begin = useEffectEvent(({ item }: Found) => {
    const unfolded = transcriptRows(conversation, agent.rewoundTurns ?? [], () => true);
    useOpenFolds.setState(Object.fromEntries(foldsAround(unfolded, item).map((key) => [`${agent.id}/${key}`, true])));
  });
  const stopFollowing = useEffectEvent(leaveEnd);
  useEffect(() => {
    const view = scroller.current;
    if (!due || !view) return;
    begin(due);
    let [frames, still] = [0, 0];
    let frame = requestAnimationFrame(function step() {
      stopFollowing();
      const row = view.querySelector("[data-found]");
      still = row && !centre(view, row, due.texts) ? still + 1 : 0;
      if (still < stillFrames && ++frames < maxFrames) {
        frame = requestAnimationFrame(step);
        return;
      }
      if (!document.querySelector("[role=dialog]")) view.focus({ preventScroll: true });
      useFound.setState({ reached: true });
    });
    return () => cancelAnimationFrame(frame);
  }, [due, scroller]);

  const index = useMemo(() => (found && missing === 0 ? rowOfMatch(rows, found) : -1), [found, missing, rows]);
  useEffect(() => {
    const row = scroller.current?.querySelector("[data-found]");
    if (!found || !row || !("highlights" in CSS)) return;
    const paint = () => CSS.highlights.set("found", new Highlight(...rangesOf(row, found.texts)));
    const changes = new MutationObserver(paint); // folds open, and code is coloured late
    changes.observe(row, { subtree: true, childList: true, characterData: true });
    paint();
    return () => {
      changes.disconnect();
      CSS.highlights.delete("found");
    };
  }, [found, index, scroller]);
  return { index, loading };
}

const maxRanges = 200;

/** Where the texts are in a row, those of the first text first. One may span several elements, as in coloured code. */
function rangesOf(row: Element, texts: string[]): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let whole = "";
  for (const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT); walker.nextNode();) {
    nodes.push({ node: walker.currentNode, start: whole.length });
    whole += walker.currentNode.nodeValue ?? "";
  }
  const ranges: Range[] = [];
  const present = texts.filter((text) => text && whole.includes(text));
  // A short word of a phrase would be marked all over the row.
  for (const text of present.filter((part) => !present.some((other) => other !== part && other.includes(part)))) {
    for (let at = whole.indexOf(text); at >= 0 && ranges.length < maxRanges; at = whole.indexOf(text, at + 1)) {
      const end = at + text.length;
      const [from, to] = [nodes.findLast(({ start }) => start <= at), nodes.findLast(({ start }) => start < end)];
      if (!from || !to) continue;
      const range = new Range();
      range.setStart(from.node, at - from.start);
      range.setEnd(to.node, end - to.start);
      ranges.push(range);
    }
  }
  return ranges;
}

/** Scrolls the view, and any box in it that holds the match. It reports whether anything moved. */
function centre(view: HTMLElement, row: Element, texts: string[]): boolean {
  const [range] = rangesOf(row, texts);
  let moved = false;
  for (let box = (range?.startContainer ?? row).parentElement; box && view.contains(box); box = box.parentElement) {
    const [target, frame, before] = [
      (range ?? row).getBoundingClientRect(),
      box.getBoundingClientRect(),
      box.scrollTop,
    ];
    if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue;
    box.scrollTop += target.top - frame.top - frame.height * 0.4;
    if (target.right > frame.right) box.scrollLeft += target.left - frame.left - frame.width / 2;
    moved ||= Math.abs(box.scrollTop - before) > 1;
  }
  return moved;
}
