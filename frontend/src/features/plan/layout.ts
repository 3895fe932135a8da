import { stagesOf, type Linked } from "./stages";

export interface Point {
  x: number;
  y: number;
}

export interface Card extends Point {
  id: string;
}

export interface Link {
  from: string;
  to: string;
  /** For an SVG path. */
  path: string;
}

export interface Layout {
  /** Which way the plan runs. A plan that fits neither way is wrapped: its stages have headings in place of lines. */
  flow: "across" | "down" | "wrapped";
  height: number;
  cardWidth: number;
  /** In reading order. */
  cards: Card[];
  links: Link[];
  headings: { stage: number; steps: number; y: number }[];
}

export const cardHeight = 80;

const widest = 290;
const narrowest = { across: 210, down: 168, wrapped: 220 };
const stageGap = { least: 48, most: 120, down: 40 };
const cardGap = { across: 32, down: 12 };
const lane = 12;
const headingHeight = 28;
const tallestColumn = 8;
const mostLinks = 400;

/** A place in a stage: a step's card, or a lane in which the lines from that step pass between cards. */
interface Slot {
  id: string;
  isLane: boolean;
}

type Pair = Pick<Link, "from" | "to">;

export function layOut(steps: readonly Linked[], width: number): Layout {
  const stages = stagesOf(steps);
  const stageOf = new Map(stages.flatMap((ids, stage) => ids.map((id) => [id, stage] as const)));
  const pairs = steps
    .flatMap(({ id, after }) => [...new Set(after)].map((from) => ({ from, to: id })))
    .filter(({ from, to }) => (stageOf.get(from) ?? Infinity) < (stageOf.get(to) ?? 0));
  if (stages.length === 0 || pairs.length > mostLinks) return wrap(stages, width);
  const slots = arrange(stages, pairs, stageOf);
  return across(slots, pairs, width) ?? down(slots, pairs, width) ?? wrap(stages, width);
}

/** Adds the lanes, and puts each slot near those that lead to it, so that few lines cross. */
function arrange(stages: string[][], pairs: Pair[], stageOf: Map<string, number>): Slot[][] {
  const arranged: Slot[][] = [];
  for (const [stage, ids] of stages.entries()) {
    const previous = arranged.at(-1) ?? [];
    const passes = ({ id }: Slot) => pairs.some(({ from, to }) => from === id && (stageOf.get(to) ?? 0) > stage);
    const pull = ({ id, isLane }: Slot) => {
      const sources = isLane ? [id] : pairs.filter(({ to }) => to === id).map(({ from }) => from);
      const places = sources.map((source) => previous.findIndex((slot) => slot.id === source));
      return places.reduce((sum, place) => sum + place, 0) / Math.max(1, places.length);
    };
    const slots = [
      ...ids.map((id) => ({ id, isLane: false })),
      ...previous.filter(passes).map(({ id }) => ({ id, isLane: true })),
    ];
    const pulled = slots.map((slot) => ({ slot, pull: pull(slot) })).sort((a, b) => a.pull - b.pull);
    arranged.push(pulled.map(({ slot }) => slot));
  }
  return arranged;
}

const cardsIn = (slots: Slot[]) => slots.filter(({ isLane }) => !isLane).length;

function spanOf(slots: Slot[], card: number, gap: number): number {
  return cardsIn(slots) * (card + gap) + (slots.length - cardsIn(slots)) * (lane + gap) - gap;
}

function across(stages: Slot[][], pairs: Pair[], width: number): Layout | undefined {
  const gaps = stages.length - 1;
  const cardWidth = Math.min(widest, Math.floor((width - gaps * stageGap.least) / stages.length));
  // Steps that follow nothing read better side by side than as one column.
  if (gaps === 0 || cardWidth < narrowest.across || stages.some((slots) => slots.length > tallestColumn)) return;
  const gap = Math.min(stageGap.most, Math.floor((width - stages.length * cardWidth) / gaps));
  const height = Math.max(...stages.map((slots) => spanOf(slots, cardHeight, cardGap.across)));
  const start = Math.floor((width - stages.length * cardWidth - gaps * gap) / 2);
  const frame = { start, length: cardWidth, gap, breadth: cardHeight, between: cardGap.across, room: height };
  return { flow: "across", height, cardWidth, headings: [], ...place(stages, pairs, frame, (x, y) => ({ x, y })) };
}

function down(stages: Slot[][], pairs: Pair[], width: number): Layout | undefined {
  const fitting = stages.map((slots) => Math.floor((width - spanOf(slots, 0, cardGap.down)) / cardsIn(slots)));
  const cardWidth = Math.min(widest, ...fitting);
  if (cardWidth < narrowest.down) return;
  const gap = stageGap.down;
  const height = stages.length * (cardHeight + gap) - gap;
  const frame = { start: 0, length: cardHeight, gap, breadth: cardWidth, between: cardGap.down, room: width };
  return { flow: "down", height, cardWidth, headings: [], ...place(stages, pairs, frame, (y, x) => ({ x, y })) };
}

/** Sizes along the flow (start, length, gap) and across it (breadth, between, room). */
type Frame = Record<"start" | "length" | "gap" | "breadth" | "between" | "room", number>;

function place(stages: Slot[][], pairs: Pair[], frame: Frame, point: (along: number, aside: number) => Point) {
  const { start, length, gap, breadth, between, room } = frame;
  const along = (stage: number) => start + stage * (length + gap);
  const cards: Card[] = [];
  const stageOf = new Map<string, number>();
  const middles = stages.map((slots, stage) => {
    let aside = Math.floor((room - spanOf(slots, breadth, between)) / 2);
    const middle = new Map<string, number>();
    for (const { id, isLane } of slots) {
      const size = isLane ? lane : breadth;
      if (!isLane) {
        cards.push({ id, ...point(along(stage), aside) });
        stageOf.set(id, stage);
      }
      middle.set(id, aside + size / 2);
      aside += size + between;
    }
    return middle;
  });
  const at = (along: number, aside: number) => `${point(along, aside).x} ${point(along, aside).y}`;
  const links = pairs.map(({ from, to }) => {
    const [first, last] = [stageOf.get(from) ?? 0, stageOf.get(to) ?? 0];
    let aside = middles[first]?.get(from) ?? 0;
    let path = `M${at(along(first) + length, aside)}`;
    for (let stage = first + 1; stage <= last; stage++) {
      const next = middles[stage]?.get(stage === last ? to : from) ?? 0;
      const bend = along(stage) - gap / 2;
      path += `C${at(bend, aside)} ${at(bend, next)} ${at(along(stage), next)}`;
      if (stage < last) path += `L${at(along(stage) + length, next)}`;
      aside = next;
    }
    return { from, to, path };
  });
  return { cards, links };
}

function wrap(stages: string[][], width: number): Layout {
  const gap = cardGap.down;
  const columns = Math.max(1, Math.floor((width + gap) / (narrowest.wrapped + gap)));
  const cardWidth = Math.floor((width + gap) / columns) - gap;
  const layout: Layout = { flow: "wrapped", height: 0, cardWidth, cards: [], links: [], headings: [] };
  let y = 0;
  for (const [stage, ids] of stages.entries()) {
    layout.headings.push({ stage: stage + 1, steps: ids.length, y });
    y += headingHeight;
    for (const [index, id] of ids.entries()) {
      const [column, row] = [index % columns, Math.floor(index / columns)];
      layout.cards.push({ id, x: column * (cardWidth + gap), y: y + row * (cardHeight + gap) });
    }
    y += Math.ceil(ids.length / columns) * (cardHeight + gap);
  }
  return { ...layout, height: Math.max(0, y - gap) };
}

const directions: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Places are rounded, so a pixel is no difference, and reading order decides. */
const nearer = (a: number, b: number) => (Math.abs(a - b) > 1 ? a - b : 0);

/** The card that a key moves to: the nearest in its direction, the first or the last. */
export function cardAfterKey(cards: readonly Card[], id: string, key: string): string | undefined {
  if (key === "Home" || key === "End") return cards.at(key === "Home" ? 0 : -1)?.id;
  const [from, direction] = [cards.find((card) => card.id === id), directions[key]];
  if (!from || !direction) return undefined;
  const ahead = ({ x, y }: Card) => (x - from.x) * direction.x + (y - from.y) * direction.y;
  const aside = ({ x, y }: Card) => Math.abs((x - from.x) * direction.y + (y - from.y) * direction.x);
  const found = cards.filter((card) => ahead(card) > 0);
  // What is in the same stage comes before what is merely near, or some cards could not be reached.
  const inLine = found.filter(
    (card) => aside(card) === 0 && ahead(card) < 2 * cardHeight + widest * Math.abs(direction.x),
  );
  return (inLine.length > 0 ? inLine : found).sort((a, b) => ahead(a) - ahead(b) || nearer(aside(a), aside(b)))[0]?.id;
}
