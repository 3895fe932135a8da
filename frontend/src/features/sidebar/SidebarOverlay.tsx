import { readOnOpening } from "@/state/agents";
import { useRoute } from "@/state/route";
import { useEffect } from "react";
import { useInbox } from "./inbox";
import { SnoozeDialog } from "./SnoozeDialog";

/** What must work while the sidebar is hidden too. */
export function SidebarOverlay() {
  const route = useRoute();
  const openId = route.screen === "agent" ? route.id : undefined;
  useEffect(() => {
    if (openId) readOnOpening(openId);
  }, [openId]);
  const snoozing = useInbox((inbox) => inbox.snoozing);
  return snoozing ? <SnoozeDialog agents={snoozing} /> : null;
}
