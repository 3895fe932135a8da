import { showToast } from "@/ui/toasts";

/** A button that the user can see. Many actions exist only in one state, as a banner's do, and have no command. */
export interface ScreenButton {
  name: string;
  /** The name of what holds it. */
  place: string;
  /** Only a checkbox has it. */
  checked?: boolean;
  press: () => void;
}

const pressable = 'button:not(:disabled, [aria-disabled=true], [role=tab], [tabindex="-1"]:not([role=radio]))';
const outOfReach = "[inert], [data-tile]:not([aria-current])";

/** Call it before the palette covers them. Buttons that cannot be told apart are left out. */
export function buttonsOnScreen(): ScreenButton[] {
  const all = [...document.querySelectorAll<HTMLButtonElement>(pressable)].filter(isInView).map(describe);
  const isAlone = (button: ScreenButton) =>
    all.every((other) => other === button || other.name !== button.name || other.place !== button.place);
  return all.filter((button) => button.name && isAlone(button));
}

function isInView(button: HTMLElement): boolean {
  if (button.closest(outOfReach)) return false;
  const { left, top, width, height } = button.getBoundingClientRect();
  return width > 0 && button.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

function describe(button: HTMLButtonElement): ScreenButton {
  const name = nameOf(button);
  return {
    name,
    place: button.parentElement?.closest("[aria-label]:not([data-tile])")?.getAttribute("aria-label") ?? "",
    checked: button.matches("[role=checkbox]") ? button.matches("[aria-checked=true]") : undefined,
    press: () => (button.isConnected && nameOf(button) === name ? press(button) : sayItIsOver(name)),
  };
}

function nameOf(button: HTMLElement): string {
  return (button.getAttribute("aria-label") ?? textOf(button)).replace(/\s+/g, " ").trim();
}

function textOf(node: Node): string {
  if (!(node instanceof Element)) return node.textContent ?? "";
  return node.matches("[aria-hidden=true]") ? "" : ` ${Array.from(node.childNodes, textOf).join("")} `;
}

function press(button: HTMLElement): void {
  button.focus();
  // A menu opens on a pointer or a key, and not on the click that follows.
  if (button.matches("[aria-haspopup=menu]")) {
    button.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true }));
  } else {
    button.click();
  }
}

/** For a choice that the agent overtook while the palette was open. */
export function sayItIsOver(name: string): void {
  showToast({ level: "info", title: `“${name}” no longer applies`, lines: ["Nothing was done."] });
}
