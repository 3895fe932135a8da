import type { Locator } from "@playwright/test";
import type { Agent, Desktop } from "@sdk";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "./sshd";
import { expect } from "./ui";

const onDisplay = ({ display = "", authority = "" }: Desktop, program: string, ...args: string[]) =>
  execFileSync(program, args, {
    env: { PATH: process.env.PATH, DISPLAY: display, XAUTHORITY: authority },
    encoding: "utf8",
  });

/** The names of the processes that were given a display, by their IDs. */
function processesOf({ authority }: Desktop): Map<string, string> {
  const read = (pid: string, file: string) => {
    try {
      return readFileSync(join("/proc", pid, file), "utf8");
    } catch {
      return ""; // it has ended, or is another user's
    }
  };
  const own = readdirSync("/proc").filter((pid) => read(pid, "environ").includes(`XAUTHORITY=${authority}\0`));
  return new Map(own.map((pid) => [pid, read(pid, "comm").trim()]));
}

/** Where on the page the display's pure green is, which the test gives only to the button. */
function findGreen(canvas: Locator) {
  return canvas.evaluate((screen: HTMLCanvasElement) => {
    const data = screen.getContext("2d")?.getImageData(0, 0, screen.width, screen.height).data ?? [];
    const green = { count: 0, x: 0, y: 0 };
    for (let at = 0; at < data.length; at += 4) {
      if ((data[at] ?? 0) > 40 || (data[at + 1] ?? 0) < 215 || (data[at + 2] ?? 0) > 40) continue;
      green.count++;
      green.x += (at / 4) % screen.width;
      green.y += Math.floor(at / 4 / screen.width);
    }
    const { left, top, width } = screen.getBoundingClientRect();
    const scale = width / screen.width / green.count;
    return { count: green.count, x: left + green.x * scale, y: top + green.y * scale };
  });
}

test("a button on a real X display on an SSH host is clicked through the Desktop tab", async ({
  box,
  page,
  spinney,
  ui,
}) => {
  spinney.set({ hosts: { box: box.spec } });
  const flags = ["--json", "--trust", "--host=box", "--permissions=auto", "--title=Confirm the order"];
  const agent = JSON.parse(spinney.cli("run", ...flags, "say Ready.")) as Agent;
  const answer = join(agent.checkouts[0]?.path ?? "", "answer.txt");
  expect(answer).toContain(box.home);
  const pane = page.getByRole("region", { name: "Desktop", exact: true });
  const [canvas, status] = [pane.locator("canvas"), pane.getByRole("status")];
  const open = (name: string) => page.getByRole("tab", { name }).click();
  const artifacts = async () => {
    const headers = { Authorization: `Bearer ${spinney.cli("daemon", "token")}` };
    const list = await fetch(`${spinney.daemon().url}/v1/agents/${agent.id}/artifacts`, { headers });
    return ((await list.json()) as { artifacts: { mediaType: string }[] }).artifacts.map(({ mediaType }) => mediaType);
  };
  const sockets = new Set<unknown>();
  page.on("websocket", (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });

  await page.goto(spinney.loginLink(agent));
  await open("Desktop");
  await expect(pane).toContainText("No desktop can start on box");
  await expect(pane).toContainText(/tigervnc/);
  await ui.expectAccessible("desktop-unavailable");
  spinney.addPrograms("Xvnc", "openbox", "xmessage", "ffmpeg");
  await ui.button("Look again", pane).click();
  await expect(ui.button("Start desktop", pane)).toBeVisible();
  await ui.expectAccessible("desktop-off");
  await ui.button("Start desktop", pane).click();
  await expect(status).toHaveText("Watching");

  const looks = `-geometry 520x200 -center -xrm '*Confirm.background: #00ff00'`;
  await ui.send(`run xmessage -print ${looks} -buttons Cancel,Confirm 'Order 3 crates of apples?' >answer.txt`);
  await expect.poll(async () => (await findGreen(canvas)).count).toBeGreaterThan(300);
  const desktop = JSON.parse(spinney.cli("desktop", "status", "--json", agent.id)) as Desktop;
  expect(desktop.authority).toContain(box.home);

  await ui.button("Record", pane).click();
  await expect(status).toContainText("Recording");
  const processes = processesOf(desktop);
  expect([...processes.values()]).toEqual(expect.arrayContaining(["Xvnc", "openbox", "xmessage", "ffmpeg"]));
  const listening = execFileSync("ss", ["--listening", "--tcp", "--udp", "--numeric", "--processes"], {
    encoding: "utf8",
  });
  expect(listening, "ss names processes").toContain(`pid=${spinney.daemon().pid},`);
  expect([...processes].filter(([pid]) => listening.includes(`pid=${pid},`))).toEqual([]);

  const pointer = () => onDisplay(desktop, "xdotool", "getmouselocation").split(" screen")[0];
  const [button, resting] = [await findGreen(canvas), pointer()];
  await page.mouse.click(button.x, button.y);
  await ui.button("Take a screenshot", pane).click();
  await ui.expectToast("The screenshot is in the conversation");
  expect(pointer(), "a watcher moves nothing").toBe(resting);
  expect(spinney.read(answer)).toBe("");

  await ui.button("Take control", pane).click();
  await expect(status).toContainText("In control");
  await page.keyboard.press("Control+k");
  await ui.expectAccessible("desktop-control");
  await expect(ui.dialog, "the desktop has the window's shortcuts").toBeHidden();
  await page.mouse.click(button.x, button.y);
  await expect.poll(() => spinney.read(answer)).toBe("Confirm\n");

  await ui.button("Stop recording", pane).click();
  await ui.expectToast("The recording is in the conversation");
  expect(await artifacts()).toEqual(["image/png", "video/webm"]);

  const width = async () => (await canvas.boundingBox())?.width;
  expect(await width()).toBeLessThan(700);
  await ui.button("Actual size", pane).click();
  await expect.poll(width).toBe(1280);

  await open("Changes");
  await expect.poll(() => sockets.size, "nothing is sent to a hidden tab").toBe(0);
  await open("Desktop");
  await expect(status).toHaveText("Watching");

  ui.expectedFault = /^(WebSocket connection to .*desktop|Failed when connecting)/;
  box.cut();
  await expect(pane).toContainText("Waiting for box");
  box.mend();
  await expect(status).toHaveText("Watching");

  await ui.button("Stop", pane).click();
  await expect(ui.button("Start desktop", pane)).toBeVisible();
  const servers = () => [...processesOf(desktop).values()].filter((name) => name === "Xvnc");
  expect(servers()).toEqual([]);

  spinney.cli("desktop", "start", agent.id);
  await expect(status).toHaveText("Watching");
  expect(servers()).toEqual(["Xvnc"]);
  spinney.cli("desktop", "record", "start", agent.id);
  spinney.cli("move", agent.id, "--to=local");
  expect(await artifacts(), "a move keeps the recording").toEqual(["image/png", "video/webm", "video/webm"]);
  await expect(ui.button("Start desktop", pane)).toBeVisible();
  expect(servers()).toEqual([]);
});

test("the keyboard goes to a desktop until it is released, and a desktop that dies says so", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.addPrograms("Xvfb", "x11vnc", "openbox", "xev");
  const agent = spinney.start(["call start_desktop", "run xev -event keyboard >keys.txt"], "auto", "Log in");
  const log = join(agent.checkouts[0]?.path ?? "", "keys.txt");
  const keys = () =>
    Array.from(spinney.read(log).matchAll(/^Key(Press|Release) event[^]*?keysym \w+, (\w+)/gm), ([, how, key]) =>
      how === "Press" ? key : `/${key}`,
    ).join(" ");
  const pane = page.getByRole("region", { name: "Desktop", exact: true });
  await page.goto(spinney.loginLink(agent));
  await page.getByRole("tab", { name: "Desktop" }).click();
  await expect(pane.getByRole("status")).toHaveText("Watching");
  const desktop = JSON.parse(spinney.cli("desktop", "status", "--json", agent.id)) as Desktop;
  onDisplay(desktop, "xdotool", "search", "--sync", "--onlyvisible", "--name", "Event Tester", "windowfocus", "--sync");

  await page.evaluate(() => navigator.clipboard.writeText("ok"));
  await ui.button("Take control", pane).click();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Escape");
  await ui.button("Type the clipboard", pane).click();
  await expect.poll(keys).toBe("Tab /Tab Escape /Escape o /o k /k");
  await page.keyboard.press("Shift+Escape");
  await expect(ui.button("Take control", pane)).toBeFocused();
  await expect.poll(keys, "no key is left held").toMatch(/\/k Shift_L \/Shift_L$/);

  ui.expectedFault = /^(WebSocket connection to .*desktop|Failed when connecting)/;
  const [server] = [...processesOf(desktop)].find(([, name]) => name === "Xvfb") ?? [];
  process.kill(Number(server), "SIGKILL");
  await expect(pane.getByRole("alert")).toContainText(/^The desktop ended, because (Xvfb|x11vnc) stopped/);
  await ui.expectAccessible("desktop-ended");
  await ui.button("Start desktop", pane).click();
  await expect(pane.getByRole("status")).toHaveText("Watching");
});
