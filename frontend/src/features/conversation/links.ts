const allowedProtocols = ["http:", "https:", "mailto:"];

/** The address that a link may open, or "" if it is relative, malformed or of any other protocol. */
export function safeUrl(url: string): string {
  if (!URL.canParse(url)) return "";
  const { protocol, href } = new URL(url);
  return allowedProtocols.includes(protocol) ? href : "";
}

export interface FileMention {
  path: string;
  line?: number;
}

// A bare name needs a known ending, or every "object.field" would be a link.
const endings =
  /\.(c|cc|cpp|cs|css|csv|dart|exs?|go|gradle|h|hpp|html|ini|java|jsonc?|jsx?|kt|lock|lua|md|mdx|mjs|mod|php|png|proto|py|rb|rs|scala|scss|sh|sql|svelte|svg|swift|tf|toml|tsx?|txt|vue|xml|ya?ml|zig)$/;
const wellKnown = /(^|\/)(Makefile|Dockerfile|\.gitignore|\.env(\.\w+)?)$/;
const withLine = /^(.+?)(?::(\d+)(?:[:-]\d+)?|#L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)?$/;

function splitMention(text: string): FileMention {
  const [, path = "", afterColon, afterHash] = withLine.exec(text) ?? [];
  const line = afterColon ?? afterHash;
  return line ? { path, line: Number(line) } : { path };
}

/** The file that a piece of inline code names, such as src/price.go:12. */
export function fileInCode(code: string): FileMention | undefined {
  if (code.length > 500) return undefined;
  const mention = splitMention(code);
  const { path } = mention;
  if (!/^([a-z]:\\)?[\p{L}\p{M}\p{N}_./\\@+[\]-]+$/iu.test(path) || /^(-|\.\w+$)/.test(path)) {
    return wellKnown.test(path) && !path.includes(" ") ? mention : undefined;
  }
  const inFolder = /[^/]\/[^/]*\.[a-z]{1,8}$/.test(path);
  return inFolder || endings.test(path) || wellKnown.test(path) ? mention : undefined;
}

/** The file that a link leads to, if it is a path or a file: address. */
export function fileInLink(url: string): FileMention | undefined {
  const local = url.replace(/^file:\/\/(?=\/)/, "");
  let mention;
  try {
    mention = splitMention(decodeURIComponent(local));
  } catch {
    return undefined;
  }
  const path = mention.path.replace(/#.*/, "");
  return path && !/^(\/\/|\?|[a-z][a-z\d+.\s-]+:)/i.test(path.trim()) ? { ...mention, path } : undefined;
}
