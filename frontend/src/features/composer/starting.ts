import { stored } from "@/state/agents";
import { atMost } from "@/state/atMost";
import { api } from "@/state/connection";
import { appendToDraft, draftOf, focusComposer } from "@/state/drafts";
import { setPanel } from "@/state/panels";
import { prefer, usePreferences } from "@/state/preferences";
import { navigate, parseRoute } from "@/state/route";
import { endStart, holdStart, newStartKey, putStart, titleOf, useStarts, type PendingStart } from "@/state/starts";
import { showToast, withdrawToasts } from "@/ui/toasts";
import { asApiError, type ErrorBody, type StartAgent } from "@sdk";
import { create } from "zustand";
import { cloudTask, parseCommand } from "./commands";
import { dropImages, hasImages, moveImages, sendWithImages } from "./images";
import { choose, choicesFor, forgetChoices, type StartChoices } from "./start";

export const newDraft = "new";

const fewAtOnce = atMost(2);
/** The choices as they were made, which say more than the request does. */
const choicesMade = new Map<string, StartChoices>();
let latest: string | undefined;

/** Why the task that is back in the box did not start. */
export const useReturned = create<{ failure?: ErrorBody }>(() => ({}));

/** Takes the task's images and choices out of the box, and starts its agent without waiting. */
export async function startAgent(
  task: Pick<PendingStart, "typed" | "request" | "terminal">,
  choices: StartChoices,
  stay: boolean,
): Promise<void> {
  const start = { key: newStartKey(), at: new Date().toISOString(), ...task };
  await moveImages(newDraft, start.key);
  choicesMade.set(start.key, choices);
  forgetChoices(task.request.workspace);
  useReturned.setState({ failure: undefined });
  begin(start, stay);
}

export function tryAgain(start: PendingStart): void {
  withdrawToasts(start.key);
  begin({ ...start, failure: undefined }, true);
  focusComposer();
}

function begin(start: PendingStart, stay: boolean): void {
  latest = start.key;
  // The lock is asked for first, or another tab would find the start and no one at work on it.
  void holdStart(start.key, attempt(start, stay));
  putStart(start);
}

/** Its key goes to the daemon, which answers a start that did get through with the agent that it made. */
async function attempt(start: PendingStart, stay: boolean): Promise<void> {
  const { key, request, typed } = start;
  const splits = parseCommand(cloudTask(typed) ?? typed)?.name === "/multitask";
  const send = (agent: StartAgent) => (splits ? api().startMultitask({ agent }, key) : api().startAgent(agent, key));
  try {
    const { id, title } = await fewAtOnce(() =>
      sendWithImages(key, undefined, (attachments) => stored(send({ ...request, attachments }))),
    );
    if (splits) setPanel(id, { tab: "plan" });
    endStart(key, id);
    choicesMade.delete(key);
    const open = () => navigate({ screen: "agent", id });
    if (!stay && latest === key && isWaiting()) open();
    else {
      withdrawToasts("started");
      showToast({
        level: "done",
        subject: "started",
        title: `Started “${title}”`,
        action: { label: "Open", run: open },
      });
    }
  } catch (thrown) {
    const { code, message, paths, output, host, forge } = asApiError(thrown);
    fail({ ...start, failure: { code, message, paths, output, host, forge } });
  }
}

const onNewScreen = () => parseRoute(location.hash).screen === "new";

/** Whether the user is still at the empty box, and has begun nothing else. */
function isWaiting(): boolean {
  const choosing = document.querySelector("[role=dialog], [role=menu]") !== null;
  return onNewScreen() && !choosing && draftOf(newDraft) === "" && !hasImages(newDraft);
}

/** The task goes back into the box, unless that would mix it with the next one. */
function fail(start: PendingStart): void {
  putStart(start);
  if (isWaiting()) void giveBack(start);
  else if (!onNewScreen()) {
    showToast({
      level: "error",
      subject: start.key,
      title: `Could not start “${titleOf(start)}”`,
      lines: [start.failure?.message ?? ""],
      action: { label: "Show", run: () => navigate({ screen: "new" }) },
    });
  }
}

/** Puts a task back in the box, after anything that is there, with its images and choices. */
export async function giveBack({ key, typed, request, terminal, failure }: PendingStart): Promise<void> {
  await moveImages(key, newDraft);
  if (!useStarts.getState().starts.some((start) => start.key === key)) return; // a double click
  const { workspace, harness, model = "", permissions = "edits", checkout = "worktree" } = request;
  const { models } = usePreferences.getState();
  prefer(terminal ? { terminalPermissions: permissions } : { permissions });
  prefer({ workspace, harness, checkout, models: harness ? { ...models, [harness]: model } : models });
  if (cloudTask(typed) === undefined) prefer({ host: request.host });
  choose(workspace, choicesMade.get(key) ?? choicesFor(request));
  appendToDraft(newDraft, typed);
  useReturned.setState({ failure });
  forget(key);
  focusComposer();
}

/** Its text stays in the history. */
export function dismiss({ key }: PendingStart): void {
  void dropImages(key);
  forget(key);
  focusComposer();
}

function forget(key: string): void {
  endStart(key);
  choicesMade.delete(key);
  withdrawToasts(key);
}
