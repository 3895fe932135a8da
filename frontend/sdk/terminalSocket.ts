import type { Endpoint } from "./transport";

/** Takes the path of a terminal. The token goes as a subprotocol, which keeps it out of the URL. */
export function openTerminalSocket({ url, token }: Endpoint, path: string): WebSocket {
  const socket = new WebSocket(`${url.replace(/^http/, "ws")}${path}/socket`, [
    "spinney.terminal.v1",
    `spinney.token.${token}`,
  ]);
  socket.binaryType = "arraybuffer";
  return socket;
}
