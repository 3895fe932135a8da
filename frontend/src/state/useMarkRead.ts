import type { Agent } from "@sdk";
import { useEffect } from "react";
import { markRead } from "./agents";
import { useConnection } from "./connection";

/** For an agent that is on screen. A turn that ends while the page is hidden stays unread until it is shown again. */
export function useMarkRead({ id, unread }: Agent): void {
  const online = useConnection(({ status }) => status === "online");
  useEffect(() => {
    if (!unread || !online) return;
    const markIfVisible = () => {
      // A failure leaves it unread, which is true and needs no message.
      if (!document.hidden) markRead(id).catch(() => undefined);
    };
    markIfVisible();
    document.addEventListener("visibilitychange", markIfVisible);
    return () => document.removeEventListener("visibilitychange", markIfVisible);
  }, [id, unread, online]);
}
