import type { AnswerApprovals } from "@sdk";
import { useEffect, type RefObject } from "react";

type Decide = (decision: AnswerApprovals["decision"]) => void;

export const approvalKeys = { approved: "Mod+Shift+Y", denied: "Mod+Shift+X" };

/** The buttons of each open approval in the active tile. */
const cards = new Map<HTMLElement, Decide>();

// Added as the page loads, so that it hears each key before any command does.
let keyIsHeld = false;
addEventListener("keydown", ({ repeat }) => (keyIsHeld = repeat), true);
for (const name of ["keyup", "blur"]) addEventListener(name, () => (keyIsHeld = false), true);

export function useApprovalKeys(buttons: RefObject<HTMLElement | null>, decide: Decide | undefined): void {
  useEffect(() => {
    const element = buttons.current;
    if (!decide || !element) return;
    cards.set(element, decide);
    return () => void cards.delete(element);
  });
}

function isInView(buttons: HTMLElement): boolean {
  const view = buttons.closest("[role=region]")?.getBoundingClientRect();
  const { top, height } = buttons.getBoundingClientRect();
  const middle = top + height / 2;
  return !!view && height > 0 && middle > view.top && middle < view.bottom && !buttons.closest("[inert]");
}

/** Answers an approval whose buttons can be seen: the one with the focus, or else the topmost. */
export function answerOnScreen(decision: AnswerApprovals["decision"]): (() => void) | undefined {
  const seen = [...cards.keys()].filter(isInView);
  seen.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
  const buttons = seen.find((each) => each.closest("section")?.contains(document.activeElement)) ?? seen[0];
  return buttons && (() => keyIsHeld || cards.get(buttons)?.(decision));
}
