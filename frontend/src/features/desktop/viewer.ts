import { api } from "@/state/connection";
import type RFB from "@novnc/novnc";

const firstPause = 250;
const longestPause = 5000;

interface ViewerOptions {
  Viewer: typeof RFB;
  agentId: string;
  target: HTMLElement;
  onConnect: (rfb: RFB) => void;
  onDrop: () => void;
}

/** Shows an agent's display in an element, and connects again after each drop, until the returned function is called. */
export function keepViewing({ Viewer, agentId, target, onConnect, onDrop }: ViewerOptions): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  let pause = firstPause;
  let close: () => void;
  const connect = () => {
    const rfb = new Viewer(target, api().attachDesktop(agentId));
    rfb.viewOnly = true;
    rfb.focusOnClick = false;
    rfb.scaleViewport = true;
    rfb.showDotCursor = true;
    rfb.background = "transparent";
    rfb.qualityLevel = 8;
    close = () => rfb.disconnect();
    const connected = () => {
      pause = firstPause;
      onConnect(rfb);
    };
    const dropped = () => {
      const timer = setTimeout(connect, pause);
      close = () => clearTimeout(timer);
      pause = Math.min(2 * pause, longestPause);
      onDrop();
    };
    rfb.addEventListener("connect", connected, { signal });
    rfb.addEventListener("disconnect", dropped, { signal });
  };
  releaseKeysOnLeaving(target, signal);
  connect();
  return () => {
    listening.abort();
    close();
  };
}

/** noVNC lets go of held keys only when the whole window loses the focus, so the display would repeat one for ever. */
function releaseKeysOnLeaving(target: HTMLElement, signal: AbortSignal): void {
  const held = new Set<string>();
  const options = { signal, capture: true };
  const release = ({ target: canvas }: FocusEvent) => {
    for (const code of held) canvas?.dispatchEvent(new KeyboardEvent("keyup", { code }));
  };
  target.addEventListener("keydown", ({ code }) => held.add(code), options);
  target.addEventListener("keyup", ({ code }) => held.delete(code), options);
  target.addEventListener("blur", release, options);
}

export function setScaling(rfb: RFB, toFit: boolean): void {
  rfb.scaleViewport = toFit;
}

/** Watching sends no key, click or movement. */
export function setControl(rfb: RFB, controlling: boolean): void {
  if (controlling) rfb.focus({ preventScroll: true });
  else rfb.blur(); // while keys can still be let go of
  rfb.viewOnly = !controlling;
  rfb.focusOnClick = controlling;
}
