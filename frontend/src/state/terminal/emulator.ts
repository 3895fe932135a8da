import { hasModifier, keysLabel, modifierName } from "@/ui/keys";
import { toastOnFailure } from "@/ui/toasts";
import type { TerminalSize } from "@sdk";
import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { bridge } from "@/state/bridge";
import { useScreenReader } from "./screenReader";
import { currentTheme, onThemeChange } from "./theme";

const font = '"JetBrains Mono Variable"';
const fontSize = 12;

/** Cells are measured once, so the font must be there first. Without it, the fallback is measured. */
export const fontLoaded = document.fonts.load(`${fontSize}px ${font}`).catch(() => undefined);

export interface Emulator {
  xterm: Terminal;
  search: SearchAddon;
  /** The size that would fill the element, if that is laid out. */
  fit: () => TerminalSize | undefined;
  dispose: () => void;
}

function openLink(event: MouseEvent, url: string): void {
  if (!hasModifier(event) || !/^https?:\/\//i.test(url)) return;
  const native = bridge();
  if (native) toastOnFailure("Could not open the link", native.OpenLink(url));
  else open(url, "_blank", "noopener,noreferrer");
}

export function createEmulator(element: HTMLElement): Emulator {
  // A program chooses a link's text, so the pointer shows where it really leads.
  const hover = (_: MouseEvent, url: string) => void (element.title = `${url}\n${modifierName}+click to open`);
  const leave = () => element.removeAttribute("title");
  const xterm = new Terminal({
    allowProposedApi: true, // for the widths of Unicode 11, and for marking matches
    fontFamily: `${font}, ui-monospace, monospace`,
    fontSize,
    lineHeight: 1.1,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    overviewRuler: { width: 8 },
    logLevel: "off",
    theme: currentTheme(),
    screenReaderMode: useScreenReader.getState().on,
    linkHandler: { activate: openLink, hover, leave },
  });
  const [fit, search] = [new FitAddon(), new SearchAddon()];
  for (const addon of [fit, search, new Unicode11Addon(), new WebLinksAddon(openLink, { hover, leave })]) {
    xterm.loadAddon(addon);
  }
  xterm.unicode.activeVersion = "11";
  xterm.open(element);
  xterm.textarea?.setAttribute("aria-description", `Press ${keysLabel("Shift+Escape")} to leave the terminal.`);
  const subscriptions = [
    onThemeChange(() => (xterm.options.theme = currentTheme())),
    useScreenReader.subscribe(({ on }) => (xterm.options.screenReaderMode = on)),
  ];
  return {
    xterm,
    search,
    fit() {
      const size = element.offsetHeight > 0 ? fit.proposeDimensions() : undefined;
      return size && Number.isFinite(size.cols + size.rows) ? { columns: size.cols, rows: size.rows } : undefined;
    },
    dispose() {
      for (const unsubscribe of subscriptions) unsubscribe();
      xterm.dispose();
    },
  };
}
