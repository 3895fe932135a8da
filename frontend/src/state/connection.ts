import { createClient, type Client, type Daemon } from "@sdk";
import { create } from "zustand";

interface Connection {
  status: "connecting" | "online" | "offline" | "signed-out";
  /** Whether agents and workspaces have been read. They stay on screen while offline. */
  loaded: boolean;
  client: Client;
  /** Why the last attempt failed, when there is more to say than that nothing answered. */
  problem?: string;
  daemon?: Daemon;
  /** The desktop window's own version. */
  windowVersion?: string;
}

export const useConnection = create<Connection>(() => ({
  status: "connecting",
  loaded: false,
  client: createClient({ url: "", token: "" }),
}));

/** The client for the current daemon. Do not keep it: a restart can change the address and the token. */
export function api(): Client {
  return useConnection.getState().client;
}
