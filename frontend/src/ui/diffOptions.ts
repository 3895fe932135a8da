import { codeTheme } from "./codeTheme";
import { preloadHighlighter, registerCustomTheme } from "@pierre/diffs";
import type { CodeViewReactOptions } from "@pierre/diffs/react";

registerCustomTheme(codeTheme.name, () => Promise.resolve(codeTheme), "zed");

const preferredHighlighter = "highlights";

/** The viewer is blank until then. If it fails, the viewer tries again and reports that. */
export const viewerReady = preloadHighlighter({ themes: [codeTheme.name], langs: [], preferredHighlighter }).catch(
  () => undefined,
);

/** The viewer places files without measuring them, so the header must be exactly this tall. */
export const fileHeaderHeight = 34;

// This goes into the viewer's shadow DOM, which our own style sheet cannot reach.
const styles = `
:host {
  color-scheme: inherit;
  --diffs-bg: var(--color-page);
  --diffs-fg: var(--color-ink);
  --diffs-font-family: var(--font-mono);
  --diffs-header-font-family: var(--font-sans);
  --diffs-font-size: 12px;
  --diffs-tab-size: 4;
  --diffs-min-number-column-width: 3ch;
  --diffs-gap-block: 6px;
  --diffs-gap-style: none;
  --diffs-fg-number-override: var(--color-faint);
  --diffs-addition-color-override: var(--color-done);
  --diffs-deletion-color-override: var(--color-failed);
  --diffs-bg-addition-emphasis-override: var(--color-added-word);
  --diffs-bg-deletion-emphasis-override: var(--color-removed-word);
  --diffs-bg-separator-override: var(--color-page);
}
[data-line-type="change-addition"] { --diffs-line-bg: var(--color-added); }
[data-line-type="change-deletion"] { --diffs-line-bg: var(--color-removed); }
[data-line-annotation], [data-gutter-buffer="annotation"] { --diffs-line-bg: var(--color-page); }
[data-line-annotation] { z-index: 4; }
[data-no-newline] { padding-inline-start: 2ch; font-style: italic; }
[data-no-newline]::before { display: none !important; }
[data-separator="simple"] { min-height: 0; }
[data-interactive-lines] [data-line] { cursor: text; }
[data-line-type="context"] { --diffs-line-bg: var(--color-page); }
[data-line][data-selected-line], [data-column-number][data-selected-line] {
  background-color: color-mix(in srgb, var(--diffs-line-bg), var(--color-working) var(--cursor-wash));
}
[data-column-number][data-selected-line] { color: var(--color-ink); box-shadow: inset 3px 0 var(--cursor); }
[data-column-number][data-hovered]::after {
  content: "+";
  position: absolute;
  inset: 2px auto auto 1px;
  width: 16px;
  border-radius: 4px;
  font: 600 13px/16px var(--font-sans);
  text-align: center;
  color: var(--color-on-accent);
  background: var(--color-accent);
}
`;

export const diffOptions: CodeViewReactOptions<undefined, undefined> = {
  theme: codeTheme.name,
  preferredHighlighter,
  tokenizeMaxLength: 5_000, // lines; highlighting longer files takes hundreds of megabytes
  overflow: "wrap",
  diffIndicators: "classic",
  hunkSeparators: "simple", // the bars between hunks are ours, since the viewer's take no buttons
  lineHoverHighlight: "number",
  enableLineSelection: true,
  pointerEventsOnScroll: true,
  stickyHeaders: true,
  itemMetrics: { diffHeaderHeight: fileHeaderHeight, hunkSeparatorHeight: 0, spacing: 6 },
  layout: { paddingTop: 0, paddingBottom: 24, gap: 0 },
  unsafeCSS: styles,
};
