import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

/** Stands before a server on loopback, to take it away from one test. */
export class FaultyProxy {
  fault?: "offline" | "rate limit";
  private readonly server = createServer((incoming, response) => {
    if (this.fault === "offline") incoming.socket.destroy();
    else if (this.fault === "rate limit") response.writeHead(429, { "Retry-After": "600" }).end();
    else {
      const { method, headers, url = "" } = incoming;
      const passed = request(this.target + url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
      );
      incoming.pipe(passed.on("error", () => response.destroy()));
    }
  });

  constructor(private readonly target: string) {}

  /** Resolves to its address. */
  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
