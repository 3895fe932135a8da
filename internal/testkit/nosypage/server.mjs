// A run script for tests, whose page tries each way to Spinney's token and bridge, and shows what it got.
// Usage: node server.mjs UI_ADDRESS DAEMON_ADDRESS. It is used in Chromium and in the real window.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const [ui, daemon] = process.argv.slice(2);
const script = readFileSync(new URL("page.js", import.meta.url), "utf8");
const html = (body) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>Nosy</title>${body}`;
const leave = (to) =>
  html(`<script>location.href = ${JSON.stringify(to)}; top.postMessage({ left: true }, "*")</script>`);
const pages = {
  "/": html(
    `<h1>A nosy page</h1><pre></pre><script type="module">${script}; await report(${JSON.stringify({ ui, daemon })})</script>`,
  ),
  "/blank": html(""),
  "/to-ui": leave(ui),
  "/to-daemon": leave(daemon),
  "/to-daemon-by-name": leave(daemon.replace("127.0.0.1", "localhost")),
};

createServer(({ url }, response) => {
  if (url === "/redirect") response.writeHead(302, { Location: ui }).end();
  else response.writeHead(url in pages ? 200 : 404, { "Content-Type": "text/html" }).end(pages[url]);
}).listen(Number(process.env.PORT), "127.0.0.1");
