export interface PaneWidth {
  width: number;
  min: number;
  max: number;
}

const minConversation = 340;

function fit(wanted: number, min: number, room: number): PaneWidth {
  const max = Math.max(min, room);
  return { width: Math.round(Math.max(min, Math.min(max, wanted))), min, max };
}

/** The widths that the user chose, as far as the window has room for them and for the conversation. */
export function paneWidths(windowWidth: number, chosen: { sidebarWidth?: number; changesWidth?: number }) {
  const minChanges = 360;
  const sidebarRoom = Math.min(440, windowWidth - minConversation - minChanges);
  const sidebar = fit(chosen.sidebarWidth ?? (windowWidth < 1200 ? 232 : 272), 200, sidebarRoom);
  const rest = windowWidth - sidebar.width;
  return { sidebar, changes: fit(chosen.changesWidth ?? rest * 0.51, minChanges, rest - minConversation) };
}
