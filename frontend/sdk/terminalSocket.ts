import type { Endpoint } from "./transport";

/** Takes the path of what has the socket. The token goes as a subprotocol, which keeps it out of the URL. */
export function openSocket({ url, token }: Endpoint, path: string, protocol: string): WebSocket {
  const socket = new WebSocket(`${url.replace(/^http/, "ws")}${path}/socket`, [protocol, `spinney.token.${token}`]);
  socket.binaryType = "arraybuffer";
  return socket;
}

export function openTerminalSocket(endpoint: Endpoint, path: string): WebSocket {
  return openSocket(endpoint, path, "spinney.terminal.v1");
}
