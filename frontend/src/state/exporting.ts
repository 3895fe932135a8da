import type { MenuAction } from "@/ui/Menu";
import { showToast, toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { ClipboardCopy, FileDown } from "lucide-react";
import { bridge } from "./bridge";
import { api } from "./connection";

export function exportActions(agent: Agent): [save: MenuAction, copy: MenuAction] {
  return [
    {
      label: "Export as Markdown…",
      icon: FileDown,
      run: () => toastOnFailure("Could not export the conversation", save(agent)),
    },
    {
      label: "Copy as Markdown",
      icon: ClipboardCopy,
      run: () => toastOnFailure("Could not copy the conversation", copy(agent)),
    },
  ];
}

/** A name that every file system takes, in the title's own script. */
export function exportName({ id, title }: Pick<Agent, "id" | "title">): string {
  const words = /^.{0,50}/u.exec(title.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, " "))?.[0].trim();
  return `${words?.replaceAll(" ", "-") || "conversation"}-${id}.md`;
}

async function save(agent: Agent): Promise<void> {
  const markdown = await api().exportConversation(agent.id);
  const desktop = bridge();
  if (!desktop) {
    download(exportName(agent), new Blob([markdown], { type: "text/markdown" }));
    return;
  }
  const path = await desktop.SaveFile(exportName(agent), markdown);
  if (path) showToast({ level: "done", title: "Exported the conversation", lines: [path] });
}

/** The blob gets an address in this page's origin, so its type must be one that no browser runs. */
export function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function copy({ id }: Agent): Promise<void> {
  const markdown = api().exportConversation(id);
  // WebKit lets a page write only while it handles the key or click, so the clipboard is given a promise.
  const text = markdown.then((whole) => new Blob([whole], { type: "text/plain" }));
  await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ "text/plain": text })])]);
  showToast({ level: "done", title: "Copied the conversation as Markdown" });
}
