import { agentMenu } from "@/state/agentMenu";
import { allAgents } from "@/state/agents";
import { allCommands, openAgent } from "@/state/commands";
import { buttonsOnScreen } from "./buttons";
import { agentEntries, buttonEntries, commandEntries, type Entry } from "./ranking";
import { recentChoices } from "./recent";

export type Offer = ReturnType<typeof readOffer>;

/** What the palette lists. It is read once, so that no row moves under the user's hand. */
export function readOffer() {
  const agent = openAgent();
  const commands = currentCommands();
  return {
    commands,
    buttons: buttonEntries(buttonsOnScreen(), commands),
    agents: agentEntries(allAgents()),
    recent: recentChoices(),
    here: agent && `agent/${agent.id}`,
  };
}

/** By the time it is chosen, "Archive" may have become "Stop and archive". */
export function stillApplies({ id, name }: Entry): boolean {
  return currentCommands().some((now) => now.id === id && now.name === name);
}

function currentCommands(): Entry[] {
  const agent = openAgent();
  return commandEntries(allCommands(), agent ? agentMenu(agent).flat() : []);
}
