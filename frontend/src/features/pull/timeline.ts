import { withoutMarks } from "@/state/pullFacts";
import type { ForgeComment, ForgeReview, PullRequest, Thread } from "@sdk";

export type Said = ForgeComment & Partial<Pick<ForgeReview, "verdict">>;

/** Reviews and comments, oldest first. A review that only carries comments on lines is left to its threads. */
export function timelineOf({ reviews, comments }: PullRequest): Said[] {
  const said: Said[] = [
    ...reviews.filter(({ verdict, body }) => verdict !== "commented" || withoutMarks(body)),
    ...comments,
  ];
  return said.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}

/** Open ones first, and otherwise in the order of the diff. */
export function sortThreads(threads: Thread[]): Thread[] {
  const rank = ({ resolved = false }: Thread) => Number(resolved);
  return threads.toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path) || a.line - b.line);
}
