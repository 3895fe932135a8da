import { ApiError, asApiError, createClient, followEvents, type DaemonEvent, type Endpoint } from "@sdk";
import { applyAgentEvents, loadAgents } from "./agents";
import { bridge } from "./bridge";
import { api, useConnection } from "./connection";
import { applyConversationEvents } from "./conversations";
import { announceEvents } from "./events";
import { browserEndpoint, isLoginLink, redeemLoginLink } from "./login";
import { applyOperationEvent } from "./operations";
import { applyQueryEvents, queryClient } from "./queries";
import { viewer } from "./viewer";
import { applyWorkspaceEvent, setWorkspaces } from "./workspaces";

// A timer, since a hidden page gets no animation frames and its title must still count agents.
const batchMs = 40;
const retryDelaysMs = [200, 500, 1000, 2000, 4000];

let cursor: number | undefined;
let batch: DaemonEvent[] = [];
let failures = 0;
let endWait: (() => void) | undefined;

/** Keeps the stores in step with the daemon for as long as the page lives. */
export async function stayInSync(): Promise<void> {
  let loginProblem: string | undefined;
  if (isLoginLink(location.hash)) {
    // A spent link does no harm when an earlier one left a token.
    await redeemLoginLink().catch((thrown: unknown) => (loginProblem = asApiError(thrown).message));
  }
  for (;;) {
    const error = await follow().catch(asApiError);
    if (error.code === "unauthorized" && !bridge()) {
      useConnection.setState({ status: "signed-out", problem: loginProblem });
      return;
    }
    useConnection.setState({ status: "offline", problem: error.code === "unreachable" ? undefined : error.message });
    await new Promise<void>((resolve) => {
      endWait = resolve;
      setTimeout(resolve, retryDelaysMs[Math.min(failures++, retryDelaysMs.length - 1)]);
    });
  }
}

export function reconnectNow(): void {
  endWait?.();
}

async function follow(): Promise<never> {
  const endpoint = await findEndpoint();
  useConnection.setState({ client: createClient(endpoint) });
  const [daemon, workspaces] = await Promise.all([api().daemon(), api().workspaces()]);
  if (cursor === undefined) {
    setWorkspaces(workspaces.workspaces);
    await loadAgents();
    cursor = workspaces.cursor; // read first, so no list is older
  } else if (workspaces.cursor < cursor) {
    location.reload(); // another event log: the home was replaced
  }
  const onOpen = () => {
    failures = 0;
    if (useConnection.getState().status === "offline") void queryClient.invalidateQueries();
    useConnection.setState({ status: "online", loaded: true, problem: undefined, daemon });
  };
  return followEvents(endpoint, { after: cursor, onOpen, onEvent: enqueue, viewer });
}

async function findEndpoint(): Promise<Endpoint> {
  const native = bridge();
  if (native) {
    const { version, ...endpoint } = await native.Connect();
    useConnection.setState({ windowVersion: version });
    return endpoint;
  }
  const endpoint = browserEndpoint();
  if (!endpoint.token) throw new ApiError({ code: "unauthorized", message: "This browser has no token." });
  return endpoint;
}

function enqueue(event: DaemonEvent): void {
  cursor = event.cursor;
  if (batch.push(event) === 1) setTimeout(flush, batchMs);
}

function flush(): void {
  const events = batch;
  batch = [];
  applyAgentEvents(events);
  applyConversationEvents(events);
  applyQueryEvents(events);
  for (const event of events) {
    applyWorkspaceEvent(event);
    applyOperationEvent(event);
  }
  announceEvents(events);
}
