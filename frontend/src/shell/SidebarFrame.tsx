import { Sidebar } from "@/features/sidebar/Sidebar";
import { prefer, usePreferences } from "@/state/preferences";
import { IconButton } from "@/ui/Button";
import { PaneBoundary } from "@/ui/PaneBoundary";
import { Splitter } from "@/ui/Splitter";
import { PanelLeftOpen } from "lucide-react";
import { useSyncExternalStore } from "react";
import { sidebarWidth } from "./layout";

function subscribe(onChange: () => void): () => void {
  addEventListener("resize", onChange);
  return () => removeEventListener("resize", onChange);
}

/** The sidebar with its splitter, or the strip that brings it back. */
export function SidebarFrame() {
  const windowWidth = useSyncExternalStore(subscribe, () => innerWidth);
  const width = sidebarWidth(
    windowWidth,
    usePreferences((preferences) => preferences.sidebarWidth),
  );
  if (!usePreferences((preferences) => preferences.showSidebar)) {
    return (
      <aside aria-label="Sidebar" className="flex-none border-r bg-sidebar px-1.5 py-2">
        <IconButton icon={PanelLeftOpen} label="Show the sidebar" onClick={() => prefer({ showSidebar: true })} />
      </aside>
    );
  }
  return (
    <>
      <aside
        aria-label="Sidebar"
        className="flex flex-none flex-col bg-sidebar select-none"
        style={{ width: width.size }}
      >
        <PaneBoundary name="the sidebar">
          <Sidebar />
        </PaneBoundary>
      </aside>
      <Splitter label="Sidebar width" pane="left" {...width} onResize={(size) => prefer({ sidebarWidth: size })} />
    </>
  );
}
