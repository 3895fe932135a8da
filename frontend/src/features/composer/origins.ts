import { foldText, matchWords, wordsOf } from "@/ui/matching";
import type { Origin, OriginChoice, OriginKind } from "@sdk";

export const originNouns: Record<OriginKind, string> = {
  pull_request: "pull request",
  branch: "branch",
  issue: "issue",
};

const maxShown = 50;
const topicPath = /^.*?\/([^/]+\/[^/]+)\/(pulls?|issues)\/(\d+)(?:[/.].*)?$/;
const branchPath = /^.*?\/([^/]+\/[^/]+)\/(?:tree|src\/branch)\/(.+?)\/?$/;

/** What a link leads to, if the text is only a link to a pull request, an issue or a branch. The daemon checks its repository. */
export function linkedOrigin(text: string): OriginChoice | undefined {
  const ref = text.trim();
  const path = /^https?:\/\/[^\s/]+(\/[^\s?#]*)\S*$/.exec(ref)?.[1] ?? "";
  const [, repository, part, number] = topicPath.exec(path) ?? [];
  if (repository) return { kind: part === "issues" ? "issue" : "pull_request", ref, title: `${repository}#${number}` };
  const branch = branchPath.exec(path)?.[2];
  return branch ? { kind: "branch", ref, title: branch } : undefined;
}

/** The shortest name that tells it from the others of its kind. */
export function shortName({ kind, ref }: Origin): string {
  const linked = linkedOrigin(ref)?.title;
  if (kind === "branch") return linked ?? ref;
  return linked?.slice(linked.indexOf("#")) ?? `#${ref}`;
}

export const nameOrigin = (origin: Origin) => `${originNouns[origin.kind]} ${shortName(origin)}`;

/** Those that match a search, the closest first. A number or a name that is not listed comes last, since a list has only the newest. */
export function searchOrigins(all: OriginChoice[], kind: OriginKind, search: string, root?: string): OriginChoice[] {
  const linked = linkedOrigin(search);
  if (linked) return [linked];
  const typed = kind === "branch" ? search.trim() : search.trim().replace(/^#/, "");
  const words = wordsOf(typed);
  const found = all
    .flatMap((choice) => {
      const match = matchWords(foldText(`${choice.title} ${choice.ref} ${choice.author ?? ""}`), words);
      return match ? [{ choice, score: choice.ref === typed ? Infinity : match.score }] : [];
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, maxShown)
    .map(({ choice }) => choice);
  const usable = (kind === "branch" ? /^\S+$/ : /^[1-9]\d*$/).test(typed) && found[0]?.ref !== typed;
  const title = kind === "branch" ? typed : `Look up this ${originNouns[kind]}`;
  return usable ? [...found, { kind, ref: typed, root, title }] : found;
}

export function describeOrigin(kind: OriginKind): string {
  return kind === "issue"
    ? "The agent is given the issue and its comments, marked as others’ text. With no task, it is asked to resolve it."
    : `The agent works on this ${originNouns[kind]}, and its pushes go back to it. With no task, it only checks it out.`;
}
