import type { Mode } from "@sdk";

/** The mode of an agent that names none. */
export const ordinaryMode = "agent";

/** A mode's name. Until the harness has listed its modes, the ID has to do. */
export function modeName(modes: Mode[] | undefined, id: string): string {
  const name = modes?.find((mode) => mode.id === id)?.name ?? id;
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function nextMode(modes: Mode[] | undefined, id: string): string | undefined {
  return modes?.[(modes.findIndex((mode) => mode.id === id) + 1) % modes.length]?.id;
}
