import { rootName, type Place } from "@/ui/roots";
import type { Agent, Terminal, TerminalExit } from "@sdk";

/** Names each tab by its root, where there are several, or else by its shell. Later ones of the same name are numbered. */
export function tabNames(terminals: Pick<Terminal, "root" | "title">[], places: Place[]): string[] {
  const names = terminals.map(({ root, title }) => (places.length > 1 ? rootName(root, places) : title));
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier > 0 ? `${name} ${earlier + 1}` : name;
  });
}

export function describeExit(what: string, exit: TerminalExit | undefined): string {
  if (!exit) return "Nothing is running.";
  if (exit.reason) return exit.reason;
  if (exit.signal) return `The ${what} was ended by ${exit.signal}.`;
  return exit.code === 0 ? `The ${what} has ended.` : `The ${what} exited with code ${exit.code}.`;
}

/** What Spinney can say of a terminal agent, of which it sees only the output. */
export function noteOn({
  status,
  activity,
  program,
}: Pick<Agent, "status" | "activity" | "program">): string | undefined {
  if (status === "needs_you" || status === "starting") return activity;
  if (status === "done" && program) return "It has gone quiet: it may be done, or asking.";
  return "Spinney cannot approve its actions or limit its spending.";
}
