/** As much of noVNC's docs/API.md as is used. */
declare module "@novnc/novnc" {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: WebSocket);
    viewOnly: boolean;
    focusOnClick: boolean;
    scaleViewport: boolean;
    showDotCursor: boolean;
    background: string;
    qualityLevel: number;
    focus(options?: FocusOptions): void;
    blur(): void;
    sendKey(keysym: number, code: string | null): void;
    disconnect(): void;
  }
}
