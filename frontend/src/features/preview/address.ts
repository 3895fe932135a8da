const loopback = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"];

/** All of an address that follows its host. */
export function pathOf({ pathname, search, hash }: URL): string {
  return pathname + search + hash;
}

/** The page at a path of a server. No path can lead to another server. */
export function pageAt(server: string, path: string | undefined): string {
  return path === undefined ? server : new URL(server).origin + path;
}

/** Takes a path, with or without its slash, or a whole address of the same server. It is undefined for any other. */
export function typedPath(server: string, typed: string): string | undefined {
  const { origin, port } = new URL(server);
  const text = typed.trim();
  const hostFirst = loopback.some((host) => text.startsWith(`${host}:`));
  if (!hostFirst && !/^[a-z][a-z\d+.-]*:\/\//i.test(text))
    return pathOf(new URL(`${origin}/${text.replace(/^[/\\]+/, "")}`));
  const whole = hostFirst ? `http://${text}` : text;
  if (!URL.canParse(whole)) return undefined;
  const url = new URL(whole);
  return loopback.includes(url.hostname) && url.port === port ? pathOf(url) : undefined;
}

interface Surroundings {
  /** The addresses of this page and of the daemon, which differ in the window and behind a tunnel. */
  own: string[];
  /** Whether a frame could reach the window's native side. */
  bridgeExposed: boolean;
  refusesFrames: boolean;
}

/** Why a page has to be opened in the browser, if it has. */
export function whyNotFramed(page: string, { own, bridgeExposed, refusesFrames }: Surroundings): string | undefined {
  const { protocol, hostname, port } = new URL(page);
  if (hostname !== "localhost" || own.some((address) => URL.canParse(address) && new URL(address).port === port)) {
    return "Spinney does not frame this address, since a page there could pass for its own.";
  }
  if (bridgeExposed)
    return "On this system the window shows no page inside itself, to keep it from the window’s own powers.";
  if (protocol === "https:") return "It uses HTTPS, and only a browser can ask you about its certificate.";
  if (refusesFrames) {
    return "Its server forbids frames, with X-Frame-Options or frame-ancestors. Turn that off in development to see it here.";
  }
  return undefined;
}
