interface PaneWidth {
  size: number;
  min: number;
  max: number;
}

const minConversation = 340;
const minPanel = 356;
/** Among other tiles, an agent is better off with one pane than with two cramped ones. */
const minSplitTile = 1000;

function fit(wanted: number, min: number, room: number): PaneWidth {
  const max = Math.max(min, room);
  return { size: Math.round(Math.max(min, Math.min(max, wanted))), min, max };
}

/** The width that the user chose, as far as it leaves room for a conversation and its panel. */
export function sidebarWidth(windowWidth: number, chosen: number | undefined): PaneWidth {
  const room = Math.min(440, windowWidth - minConversation - minPanel - 2);
  return fit(chosen ?? (windowWidth < 1200 ? 232 : 272), 200, room);
}

/** Undefined when the tile has no room for the panel beside the conversation. */
export function panelWidth(tileWidth: number, tiled: boolean, chosen: number | undefined): PaneWidth | undefined {
  const room = tileWidth - minConversation - 1;
  if (room < minPanel || (tiled && tileWidth < minSplitTile)) return undefined;
  return fit(chosen ?? tileWidth * 0.51, minPanel, room);
}
