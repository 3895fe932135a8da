import type { ISearchOptions } from "@xterm/addon-search";
import type { ITheme } from "@xterm/xterm";
import { usePreferences } from "@/state/preferences";

/** xterm takes no CSS variables, so each is read from the page, as #rrggbb. */
function resolve(variable: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${variable})`;
  const channels = getComputedStyle(probe).color.match(/\d+/g) ?? [];
  probe.remove();
  return `#${channels
    .slice(0, 3)
    .map((channel) => Number(channel).toString(16).padStart(2, "0"))
    .join("")}`;
}

export function currentTheme(): ITheme {
  const [page, ink] = [resolve("color-page"), resolve("color-ink")];
  const [line, hover] = [resolve("color-line-strong"), resolve("color-hover")];
  const dark = page < ink;
  const hues = {
    red: resolve("color-failed"),
    green: resolve("color-done"),
    yellow: resolve("color-needs-you"),
    blue: resolve("color-working"),
    magenta: resolve("code-function"),
    cyan: resolve("code-type"),
  };
  return {
    background: page,
    foreground: ink,
    cursor: ink,
    cursorAccent: page,
    selectionBackground: `${hues.blue}55`,
    scrollbarSliderBackground: `${line}aa`,
    scrollbarSliderHoverBackground: line,
    overviewRulerBorder: page,
    ...hues,
    black: dark ? hover : ink,
    white: dark ? resolve("color-soft") : line,
    brightBlack: resolve("color-faint"),
    brightWhite: dark ? ink : hover,
    brightRed: hues.red,
    brightGreen: hues.green,
    brightYellow: hues.yellow,
    brightBlue: hues.blue,
    brightMagenta: hues.magenta,
    brightCyan: hues.cyan,
  };
}

export function matchColours(): ISearchOptions["decorations"] {
  const mark = resolve("color-needs-you");
  return {
    matchBackground: resolve("color-needs-you-wash"),
    matchOverviewRuler: mark,
    activeMatchBorder: mark,
    activeMatchColorOverviewRuler: mark,
  };
}

export function onThemeChange(listener: () => void): () => void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", listener);
  // The page takes the new theme in a subscription of its own.
  const unsubscribe = usePreferences.subscribe((now, before) => {
    if (now.theme !== before.theme) queueMicrotask(listener);
  });
  return () => {
    system.removeEventListener("change", listener);
    unsubscribe();
  };
}
