import { count, listed } from "@/ui/format";
import type { ApprovalGroup, ApprovalRef } from "@sdk";

/** The open requests that are identical to this one, itself included. It stands alone until the list has it. */
export function identicalRequests(groups: ApprovalGroup[] | undefined, own: ApprovalRef): ApprovalRef[] {
  const isOwn = ({ agent, item }: ApprovalRef) => agent === own.agent && item === own.item;
  return groups?.find(({ requests }) => requests.some(isOwn))?.requests ?? [own];
}

export function askingAgents(requests: ApprovalRef[]): string[] {
  return [...new Set(requests.map(({ agent }) => agent))];
}

/** Who else makes a request. There is no other title when one agent makes it more than once. */
export function describeOthers(titles: string[]): string {
  if (titles.length === 0) return "This agent asks for it more than once.";
  const named = titles.slice(0, titles.length > 3 ? 2 : 3).map((title) => `“${title}”`);
  const rest = titles.length - named.length;
  const names = listed(rest > 0 ? [...named, count(rest, "other agent")] : named);
  return `${names} ${titles.length === 1 ? "asks" : "ask"} for the same.`;
}

/** The rules as they were edited. One that was emptied is left out. */
export function editedRules(texts: string[]): string[] {
  return [...new Set(texts.map((text) => text.trim()).filter(Boolean))];
}
