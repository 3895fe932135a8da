import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** A model server on loopback that speaks OpenAI's chat format. Its every reply names the model that was asked. */
export class ModelServer {
  requests = 0;
  private readonly server = createServer((request, response) => void this.answer(request, response));

  /** With a key, it refuses every request that does not carry it. */
  constructor(
    private readonly models: string[],
    private readonly key?: string,
  ) {}

  /** Resolves to its base address. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1").unref(), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.requests++;
    const send = (status: number, body: object) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (this.key && request.headers.authorization !== `Bearer ${this.key}`) {
      send(401, { error: { message: "That key is not known." } });
    } else if (request.url === "/v1/chat/completions") {
      const { model } = (await json(request)) as { model: string };
      const choices = [
        { index: 0, delta: { role: "assistant", content: `Hello from ${model}` }, finish_reason: "stop" },
      ];
      const chunk = { id: "1", model, choices, usage: { prompt_tokens: 900, completion_tokens: 4 } };
      response.writeHead(200, { "Content-Type": "text/event-stream" });
      response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    } else if (request.url?.startsWith("/v1/models")) {
      send(200, { object: "list", data: this.models.map((id) => ({ id, object: "model" })) });
    } else {
      send(404, { error: { message: "There is no such route." } });
    }
  }
}
