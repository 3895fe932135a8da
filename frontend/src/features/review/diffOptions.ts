import { codeTheme } from "@/ui/codeTheme";
import { registerCustomTheme } from "@pierre/diffs";
import type { CodeViewReactOptions } from "@pierre/diffs/react";

registerCustomTheme(codeTheme.name, () => Promise.resolve(codeTheme), "zed");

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
[data-separator-content] { padding-inline: 16px; }
[data-separator-content], [data-unmodified-lines] { overflow: visible; }
`;

export const diffOptions: CodeViewReactOptions<undefined, undefined> = {
  theme: codeTheme.name,
  preferredHighlighter: "highlights",
  tokenizeMaxLength: 5_000, // lines; highlighting longer files takes hundreds of megabytes
  overflow: "wrap",
  diffIndicators: "classic",
  hunkSeparators: "line-info-basic",
  stickyHeaders: true,
  itemMetrics: { diffHeaderHeight: fileHeaderHeight, spacing: 6 },
  layout: { paddingTop: 0, paddingBottom: 24, gap: 0 },
  unsafeCSS: styles,
};
