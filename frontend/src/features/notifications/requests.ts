import { bridge } from "@/state/bridge";
import { navigate } from "@/state/route";
import { showToast, withdrawToasts } from "@/ui/toasts";
import type { AgentNotification, ViewerRequest } from "@sdk";

const inBrowser = new Map<string, Notification>();

export function carryOut({ action, notification }: ViewerRequest): void {
  if (action === "notify") notify(notification);
  if (action === "toast") toast(notification);
  if (action === "withdraw") withdraw(notification.id);
  if (action === "open") open(notification);
  if (action === "raise") raise(notification);
}

/** Nobody asked just now, so it leaves alone a user who is in a preview, and the screen under a dialog. */
function raise(note: AgentNotification): void {
  if (document.hasFocus()) return;
  open(document.querySelector("[role=dialog]") ? { ...note, agentId: undefined } : note);
}

function open({ agentId }: AgentNotification): void {
  if (agentId) navigate({ screen: "agent", id: agentId });
  void bridge()?.Raise();
  window.focus();
}

function notify(note: AgentNotification): void {
  withdraw(note.id);
  try {
    const shown = new Notification(note.title, { body: note.body, tag: note.id, dir: "auto" });
    shown.onclick = () => {
      open(note);
      withdraw(note.id);
    };
    inBrowser.set(note.id, shown);
  } catch {
    toast(note); // phones' browsers allow them only to a service worker
  }
}

/** It goes by itself whatever its kind, since the sidebar keeps the news. */
function toast(note: AgentNotification): void {
  withdraw(note.id);
  showToast({
    subject: note.id,
    level: note.kind === "done" ? "done" : "info",
    title: note.title,
    lines: note.body.split("\n"),
    action: note.agentId ? { label: "Open", run: () => open(note) } : undefined,
  });
}

function withdraw(id: string): void {
  withdrawToasts(id);
  inBrowser.get(id)?.close();
  inBrowser.delete(id);
}

// Once the page is gone, a click on one would do nothing.
addEventListener("pagehide", () => [...inBrowser.keys()].forEach(withdraw));
