import type { Endpoint } from "@sdk";

/** What the desktop window offers the page. */
interface Bridge {
  Connect(): Promise<Endpoint & { version: string }>;
  RestartDaemon(): Promise<void>;
  PickFolder(): Promise<string>;
  PickWorkspaceFile(): Promise<string>;
  /** Asks where, and resolves to the path, or to "" if that is cancelled. */
  SaveFile(name: string, text: string): Promise<string>;
  OpenLink(url: string): Promise<void>;
  InitialAgent(): Promise<string>;
  Raise(): Promise<void>;
}

type BridgeEvent = "spinney:open-agent" | "spinney:menu";

declare global {
  interface Window {
    go?: { main?: { Shell?: Bridge } };
    runtime?: {
      EventsOn(name: BridgeEvent, listener: (value: string) => void): () => void;
      WindowSetTitle(title: string): void;
    };
  }
}

/** Undefined in a browser. */
export function bridge(): Bridge | undefined {
  return window.go?.main?.Shell;
}

export function onBridgeEvent(name: BridgeEvent, listener: (value: string) => void): void {
  window.runtime?.EventsOn(name, listener);
}
