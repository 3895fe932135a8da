import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { createClient, followEvents, type Endpoint } from ".";

async function serve(handler: RequestListener): Promise<Endpoint> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token: "secret" };
}

test("a mutation that gets no answer is repeated with its key, and the next one has a new key", async () => {
  const keys: unknown[] = [];
  const client = createClient(
    await serve((request, response) => {
      if (keys.push(request.headers["idempotency-key"]) === 1) request.socket.destroy();
      else response.end(JSON.stringify({ warnings: [request.headers.authorization] }));
    }),
  );
  expect(await client.apply("a")).toEqual({ warnings: ["Bearer secret"] });
  await client.apply("a");
  expect(keys).toEqual([expect.any(String), keys[0], expect.any(String)]);
  expect(keys[2]).not.toBe(keys[0]);
});

test("an error keeps its code, paths and output", async () => {
  const body = { code: "conflict", message: "It conflicts.", paths: ["a.go"], output: "merge" };
  const client = createClient(await serve((_, response) => response.writeHead(409).end(JSON.stringify(body))));
  await expect(client.apply("a")).rejects.toMatchObject(body);
});

test("an answer that is not the daemon's, or no answer, is still an ApiError", async () => {
  const proxy = createClient(await serve((_, response) => response.writeHead(502).end("<html>")));
  await expect(proxy.daemon()).rejects.toThrow("HTTP status 502");
  const silent = createClient(await serve((request) => request.socket.destroy()));
  await expect(silent.daemon()).rejects.toMatchObject({ code: "unreachable" });
});

test("paths reach the daemon as they are", async () => {
  const client = createClient(
    await serve((request, response) => response.end(new URLSearchParams(request.url).getAll("path").join("|"))),
  );
  expect(await client.patch("a", { root: "/r", from: "1", to: "2" }, ["a&b=c #+%.txt", "é,日本"])).toBe(
    "a&b=c #+%.txt|é,日本",
  );
});

test("the event stream resumes where it was cut, and neither repeats nor drops an event", async () => {
  const message = (cursor: number) => `id: ${cursor}\ndata: ${JSON.stringify({ cursor })}\n\n`;
  const answers: Record<string, string> = {
    "/v1/events?after=4": message(5) + message(6) + message(7).slice(0, -5),
    "/v1/events?after=6": message(6) + message(7) + message(9),
  };
  const endpoint = await serve((request, response) => response.end(answers[request.url ?? ""] ?? ": open\n\n"));
  const cursors: number[] = [];
  const following = followEvents(endpoint, { after: 4, onEvent: ({ cursor }) => cursors.push(cursor) });
  await expect(following).rejects.toMatchObject({ code: "unreachable" });
  expect(cursors).toEqual([5, 6, 7, 9]);
});

test("aborting ends an open stream", async () => {
  const endpoint = await serve((_, response) => response.write(`data: {"cursor": 1}\n\n`));
  const stop = new AbortController();
  const following = followEvents(endpoint, { after: 0, signal: stop.signal, onEvent: () => stop.abort() });
  await expect(following).rejects.toMatchObject({ name: "AbortError" });
});
