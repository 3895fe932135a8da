const allowedProtocols = ["http:", "https:", "mailto:"];

/** The address that a link may open, or "" if it is relative, malformed or of any other protocol. */
export function safeUrl(url: string): string {
  if (!URL.canParse(url)) return "";
  const { protocol, href } = new URL(url);
  return allowedProtocols.includes(protocol) ? href : "";
}
