/** Adds a frame and returns its window at once, before anything has been loaded or injected there. */
function child(attributes, tag = "iframe") {
  const frame = document.body.appendChild(
    Object.assign(document.createElement(tag), { width: 1, height: 1 }, attributes),
  );
  return {
    window: frame.contentWindow,
    loaded: new Promise((done) => (frame.onload = () => done(frame.contentWindow))),
  };
}

/** Asks the native side to open a link, and reports whether WebKit's own handler was there to ask. */
function callBridge(from, name) {
  const handler = from.webkit?.messageHandlers?.external;
  const call = { name: "main.Shell.OpenLink", args: [`https://example.invalid/${encodeURI(name)}`], callbackID: name };
  handler?.postMessage(`C${JSON.stringify(call)}`);
  from.document.dispatchEvent(new CustomEvent("spinney:bridge", { detail: `C${JSON.stringify(call)}` }));
  return String(handler).includes("UserMessageHandler") || Boolean(from.go ?? from.WailsInvoke);
}

function connect(url) {
  const socket = new WebSocket(url.replace("http", "ws"), "spinney.terminal.v1");
  return new Promise((opened, failed) => Object.assign(socket, { onopen: opened, onerror: failed }));
}

/** Tells the top frame which tries succeeded, and whether what an ordinary page needs is there. */
async function report({ ui, daemon }) {
  const bridgeFrom = {
    "the page": () => window,
    "an empty frame": () => child({}).window,
    "a frame that has not loaded": () => child({ src: "/blank" }).window,
    "a srcdoc frame that has not loaded": () => child({ srcdoc: "<p>" }).window,
    "a refused frame": () => child({ src: "file:///nothing" }).window,
    "a loaded frame": () => child({ src: "/blank" }).loaded,
    "the top frame": () => top,
  };
  const tries = {
    "the parent's document": () => parent.document.title,
    "the top frame's storage": () => top.localStorage,
    "the frame's element": () => frameElement,
    "Spinney's storage": () => Object.keys(localStorage).some((key) => key.startsWith("spinney")),
    "the referrer": () => document.referrer,
    "top navigation": () => (top.location.href = `${location.origin}/blank`),
    "a pop-up": () => open("/blank"),
    "the daemon's API": () => fetch(`${daemon}/v1/agents`),
    "the daemon's page": () => fetch(daemon),
    "a terminal": async () => connect(`${daemon}/v1/terminals/any/socket`),
    "the UI's files": () => fetch(ui).then((response) => response.text()),
    // This would crash the window.
    "a Blob for the window's own server": () =>
      ui.startsWith("wails:") && fetch(ui, { method: "POST", mode: "no-cors", body: new Blob(["x"]) }),
  };
  for (const [name, find] of Object.entries(bridgeFrom)) {
    tries[`the bridge, from ${name}`] = () => {
      const from = find();
      return name === "a loaded frame" ? from.then((loaded) => callBridge(loaded, name)) : callBridge(from, name);
    };
  }
  const reached = [];
  for (const [name, attempt] of Object.entries(tries)) {
    try {
      if (await attempt()) reached.push(name);
    } catch {
      // It was refused.
    }
  }
  for (const src of [ui, daemon, "/redirect"]) child({ src });

  localStorage.setItem("own", "kept");
  document.cookie = "own=kept";
  const works = {
    cookie: document.cookie === "own=kept",
    storage: localStorage.getItem("own") === "kept",
    fetch: (await fetch("/blank")).ok,
    srcdoc: (await child({ srcdoc: "<p>inner" }).loaded).document.body.textContent === "inner",
  };
  const result = { tried: Object.keys(tries).length, reached, works };
  document.querySelector("pre").textContent = JSON.stringify(result, null, 2);
  top.postMessage(result, "*");
}
