import { HistorySearch } from "./HistorySearch";
import { useOpened } from "./opened";
import { Palette } from "./Palette";
import { ShortcutSheet } from "./ShortcutSheet";

// None of these loads lazily, since what is typed straight after the key would be lost.
export function PaletteOverlay() {
  const { opened } = useOpened();
  if (opened?.view === "search") return <HistorySearch first={opened.typed} />;
  if (opened?.view === "shortcuts") return <ShortcutSheet />;
  return opened && <Palette />;
}
