import { bridge } from "@/state/bridge";
import { toastOnFailure } from "@/ui/toasts";

declare global {
  interface Window {
    /** Set by a window that keeps its bridge from frames. */
    bridgeIsolated?: boolean;
  }
}

export function isBridgeExposed(): boolean {
  return bridge() !== undefined && window.bridgeIsolated !== true;
}

export function openInBrowser(url: string): void {
  const native = bridge();
  if (native) toastOnFailure("Could not open the page", native.OpenLink(url));
  else open(url, "_blank", "noopener,noreferrer");
}
