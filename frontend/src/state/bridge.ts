import type { Endpoint } from "@sdk";

export interface MenuBar {
  /** An item with no ID is a separator. */
  menus: { label: string; items: { id?: string; label?: string; keys?: string; enabled?: boolean }[] }[];
  colours: Record<string, string>;
}

export interface DroppedFile {
  path: string;
  /** An image's bytes, in base64. */
  data?: string;
  problem?: string;
}

/** What the desktop window offers the page. */
interface Bridge {
  Connect(): Promise<Endpoint & { version: string }>;
  RestartDaemon(): Promise<void>;
  PickFolder(): Promise<string>;
  PickWorkspaceFile(): Promise<string>;
  /** Asks where, and resolves to the path, or to "" if that is cancelled. */
  SaveFile(name: string, text: string): Promise<string>;
  SaveArtifact(agentId: string, artifactId: string, name: string): Promise<string>;
  OpenLink(url: string): Promise<void>;
  InitialAgent(): Promise<string>;
  Raise(): Promise<void>;
  SetMenu(bar: MenuBar): Promise<void>;
  /** What was last dropped on the window, once. Only Linux has it: elsewhere the page gets drops itself. */
  TakeDrop(): Promise<DroppedFile[]>;
}

type BridgeEvent = "spinney:open-agent" | "spinney:menu" | "spinney:drag" | "spinney:drop";

declare global {
  interface Window {
    go?: { main?: { Shell?: Bridge } };
    runtime?: {
      EventsOn(name: BridgeEvent, listener: (value: string) => void): () => void;
      WindowSetTitle(title: string): void;
      ClipboardGetText(): Promise<string>;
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
