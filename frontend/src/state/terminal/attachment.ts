import { showFailure, showToast } from "@/ui/toasts";
import { asApiError, type Client, type Terminal, type TerminalMessage } from "@sdk";
import type { Emulator } from "./emulator";

export type AttachmentState =
  { status: "connecting" | "reconnecting" | "closed" } | { status: "attached"; terminal: Terminal };

export interface Attachment {
  /** Asks for the size that fits this view. Every viewer then gets it, so that all draw the same. */
  claimSize: () => void;
  detach: () => void;
}

const retryDelaysMs = [200, 1000, 3000];
const slowestRetryMs = 10_000;
/** The daemon's limit for input that waits. */
const maxInputBytes = 2 << 20;

interface AttachOptions {
  client: Client;
  id: string;
  host?: string;
  emulator: Emulator;
  isShown: () => boolean;
  onState: (state: AttachmentState) => void;
}

/** Joins an emulator to one of the daemon's terminals, and again whenever the connection drops. */
export function attach({ client, id, host, emulator: { xterm, fit }, isShown, onState }: AttachOptions): Attachment {
  let socket: WebSocket;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let [failures, detached] = [0, false];
  /** Keys wait only for the first connection. After a break, they could reach a program that the user has not seen. */
  let typedAhead: Uint8Array<ArrayBuffer>[] | undefined = [];

  const send = (data: string | Uint8Array<ArrayBuffer>, to = socket) =>
    to.readyState === WebSocket.OPEN && to.send(data);
  const tell = (message: TerminalMessage, to = socket) => void send(JSON.stringify(message), to);
  const claimSize = () => {
    const size = isShown() ? fit() : undefined;
    if (size) tell({ kind: "resize", size });
  };

  const handle = ({ kind, size, terminal, error }: TerminalMessage) => {
    if (kind === "reset") xterm.reset();
    if (size) xterm.resize(size.columns, size.rows);
    if (terminal) onState({ status: "attached", terminal });
    if (error) showFailure("Could not type into the terminal", error);
  };

  const reconnect = async () => {
    typedAhead = undefined;
    onState({ status: "reconnecting" });
    const failure = await (host ? client.hostTerminal(host, id) : client.terminal(id)).then(
      () => undefined,
      asApiError,
    );
    if (detached) return;
    if (failure?.code === "not_found") onState({ status: "closed" });
    else retry = setTimeout(connect, retryDelaysMs[failures++] ?? slowestRetryMs);
  };

  function connect() {
    const own = (socket = host ? client.attachHostTerminal(host, id) : client.attachTerminal(id));
    own.onopen = () => {
      claimSize();
      for (const keys of typedAhead ?? []) send(keys);
      typedAhead = undefined;
    };
    own.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      failures = 0;
      // A message waits for the output before it to be drawn.
      if (typeof data === "string") xterm.write("", () => detached || handle(JSON.parse(data) as TerminalMessage));
      else xterm.write(new Uint8Array(data), () => tell({ kind: "shown", bytes: data.byteLength }, own));
    };
    own.onclose = () => void reconnect();
  }

  const inputs = [
    xterm.onData((keys) => {
      const bytes = new TextEncoder().encode(keys);
      if (bytes.length > maxInputBytes)
        showToast({ level: "error", title: "Nothing was pasted", lines: ["A terminal takes 2 MiB at most."] });
      else if (typedAhead) typedAhead.push(bytes);
      else send(bytes);
    }),
    xterm.onBinary((report) => send(Uint8Array.from(report, (byte) => byte.charCodeAt(0)))),
  ];
  connect();
  return {
    claimSize,
    detach() {
      detached = true;
      clearTimeout(retry);
      for (const input of inputs) input.dispose();
      socket.onclose = socket.onmessage = null;
      // Closing one that is still connecting is logged as an error.
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
      else socket.close();
    },
  };
}
