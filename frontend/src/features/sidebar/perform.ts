import { atMost } from "@/state/atMost";
import { formatWhen } from "@/ui/format";
import { showToast, withdrawToasts } from "@/ui/toasts";
import { asApiError, type Agent } from "@sdk";
import { create } from "zustand";
import { snooze, type Action, type Done } from "./actions";
import { letRowsMove, select, useInbox } from "./inbox";
import { describeOutcome, type Result } from "./outcome";

const subject = "sidebar action";
const fewAtOnce = atMost(2);

interface Performing {
  /** The agents that an action is under way for. */
  busy: ReadonlySet<string>;
  /** Takes back the latest action. */
  undo?: () => void;
}

export const usePerforming = create<Performing>(() => ({ busy: new Set() }));

/** Does an action to those of these agents that it applies to. A snooze with no time asks for one. */
export function perform(action: Action, agents: Agent[], until?: Date): void {
  const { busy } = usePerforming.getState();
  const fitting = agents.filter(action.applies);
  const free = fitting.filter(({ id }) => !busy.has(id));
  if (free.length === 0) return;
  if (action === snooze && !until) useInbox.setState({ snoozing: agents });
  else void run(action, free, agents.length - fitting.length, until);
}

async function run(action: Action, agents: Agent[], skipped: number, until?: Date): Promise<void> {
  const { selected } = useInbox.getState();
  const results = await each(agents, (agent) => action.run(agent, until));
  // What failed stays selected, for another try.
  if (useInbox.getState().selected === selected && agents.some(({ id }) => selected.has(id))) {
    select(results.filter(({ failure }) => failure).map(({ agent }) => agent));
  }
  const ways = new Map(results.flatMap(({ agent, undo }) => (undo ? [[agent, undo] as const] : [])));
  const undo = ways.size > 0 ? () => void takeBack(action, ways) : undefined;
  const did = until ? `${action.did}, to wake ${formatWhen(until.toISOString())}` : action.did;
  const toast = describeOutcome({ ...action, did }, results, skipped);
  usePerforming.setState({ undo });
  withdrawToasts(subject);
  showToast({ ...toast, subject, action: undo && { label: action.reversal ?? "Undo", run: undo } });
}

async function takeBack({ reversal }: Action, ways: Map<Agent, Done["undo"]>): Promise<void> {
  usePerforming.setState({ undo: undefined });
  withdrawToasts(subject);
  const results = await each([...ways.keys()], async (agent) => {
    await ways.get(agent)?.();
    return {};
  });
  const words = reversal
    ? { label: "Continue %", did: "Continued %" }
    : { label: "Undo that for %", did: "Undone for %" };
  showToast({ ...describeOutcome(words, results), subject });
}

async function each(
  agents: Agent[],
  act: (agent: Agent) => Promise<Partial<Done>>,
): Promise<(Result & Partial<Done>)[]> {
  const ids = new Set(agents.map(({ id }) => id));
  usePerforming.setState(({ busy }) => ({ busy: new Set([...busy, ...ids]) }));
  const results = await Promise.all(
    agents.map((agent) =>
      fewAtOnce(() => act(agent)).then(
        (done) => ({ agent, ...done }),
        (thrown: unknown) => ({ agent, failure: asApiError(thrown).message }),
      ),
    ),
  );
  usePerforming.setState(({ busy }) => ({ busy: new Set([...busy].filter((id) => !ids.has(id))) }));
  letRowsMove();
  return results;
}
