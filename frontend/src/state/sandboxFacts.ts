import type { Sandbox } from "@sdk";

const names: Record<Sandbox["kind"], string | undefined> = {
  bubblewrap: "bubblewrap",
  landlock: "Landlock",
  seatbelt: "Seatbelt",
  none: undefined,
};

/** Undefined when there is none. */
export function sandboxName({ kind }: Sandbox): string | undefined {
  return names[kind];
}
