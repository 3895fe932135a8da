import { onViewerRequest } from "@/state/viewer";
import { useEffect } from "react";
import { followPresence } from "./presence";
import { carryOut } from "./requests";

/** Draws nothing: it tells the daemon what the page shows, and shows what the daemon sends back. */
export function Notifications() {
  useEffect(() => followPresence(), []);
  useEffect(() => onViewerRequest(carryOut), []);
  return null;
}
