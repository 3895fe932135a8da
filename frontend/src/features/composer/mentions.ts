// A mention's path counts from the first root, so it holds wherever the agent works. The daemon makes sure of that.

/** Text that is being completed, and where it is in the draft. */
export interface Typed {
  start: number;
  end: number;
  query: string;
}

const lookBack = 500;
// As in the daemon, the @ of an address is no mention.
const beingTyped = /(?:^|[^\w.+/-])(@(?:"([^"\n]*)|([^\s"]*)))$/;

export function mentionAt(text: string, caret: number): Typed | undefined {
  const [, whole, quoted, bare] = beingTyped.exec(text.slice(Math.max(0, caret - lookBack), caret)) ?? [];
  if (!whole) return undefined;
  // What follows is replaced too only where it is plainly the same path: not every language puts spaces between words.
  const rest = (quoted === undefined ? /^[\w./-]*/ : /^(?:[^"\n@]*")?/).exec(text.slice(caret))?.[0] ?? "";
  return { start: caret - whole.length, end: caret + rest.length, query: quoted ?? bare ?? "" };
}

/** An unfinished one is left open, for more of the path. */
export function formatMention(path: string, unfinished = false): string {
  if (!/[\s"]|[.,;:!?)\]}'`]$/.test(path) || path === ".") return `@${path}`;
  return `@"${path.replaceAll('"', '\\"').replaceAll("\n", "\\n")}${unfinished ? "" : '"'}`;
}

const parts = (path: string) => path.split(/^[A-Za-z]:/.test(path) ? /[/\\]/ : "/").filter(Boolean);

/** An absolute path as it is from the first root, if it is in any of them. */
export function fromFirstRoot(path: string, roots: readonly string[]): string | undefined {
  const [from, to] = [parts(roots[0] ?? ""), parts(path)];
  if (!roots.some((root) => parts(root).every((part, index) => part === to[index]))) return undefined;
  const differs = from.findIndex((part, index) => part !== to[index]);
  const shared = differs < 0 ? from.length : differs;
  if (shared === 0 && /^[A-Za-z]:/.test(path)) return path; // another drive
  const relative = [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/");
  return relative ? relative + (/[/\\]$/.test(path) ? "/" : "") : ".";
}

export function mentionOf(path: string, roots: readonly string[]): string {
  return formatMention(fromFirstRoot(path, roots) ?? path);
}

/** The paths among a drop's addresses. */
export function pathsIn(uriList: string): string[] {
  return uriList.split(/\r?\n/).flatMap((line) => {
    const [, path] = /^file:\/\/(?:localhost)?(\/.*)$/.exec(line.trim()) ?? [];
    try {
      return path ? [decodeURIComponent(path).replace(/^\/(?=[A-Za-z]:)/, "")] : [];
    } catch {
      return [];
    }
  });
}

/** A line that is one path, as a file manager or a terminal gives it. With spaces, it must end in its only extension. */
function wholePath(line: string): string | undefined {
  const [fromAddress] = pathsIn(line);
  const [, , quoted] = /^(["'])(.+)\1$/.exec(line) ?? [];
  const path = fromAddress ?? quoted ?? line.replaceAll("\\ ", " ");
  const isOne = path !== line || !/\s/.test(line) || (/\.\w{1,8}$/.test(line) && !/\.\w+[\s:,]/.test(line));
  return isOne && /^(?:\/|[A-Za-z]:)/.test(path) ? path : undefined;
}

/** Turns the paths of the user's own checkouts into mentions, so that an agent in a worktree does not follow them there. */
export function mentionRootPaths(text: string, roots: readonly string[]): string {
  if (roots.length === 0) return text;
  const longestFirst = roots.toSorted((a, b) => b.length - a.length);
  const anyRoot = longestFirst.map((root) => root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const inText = new RegExp(
    `(?<![\\w./\\\\@-]|@")(?:file://)?((?:${anyRoot})(?![\\w-]|\\.\\w)(?:[/\\\\](?:[^\\s"'\`<>]*[^\\s"'\`<>.,;:!?)\\]}])?)?)`,
    "g",
  );
  return text.replace(/\S(?:.*\S)?/g, (line) => {
    const whole = wholePath(line);
    const relative = whole && fromFirstRoot(whole, roots);
    return relative
      ? formatMention(relative)
      : line.replace(inText, (found, path: string) => (fromFirstRoot(path, roots) ? mentionOf(path, roots) : found));
  });
}

/** A path for a command line, where a file's name must not be read as more. */
export function shellWord(path: string): string {
  return /^[\w./:-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
