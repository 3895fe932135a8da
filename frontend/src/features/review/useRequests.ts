import { usePanelRequest, type PanelRequest } from "@/state/panels";
import { useInActiveTile } from "@/state/tiles";
import { showToast } from "@/ui/toasts";
import { useEffect, useEffectEvent, useRef } from "react";
import { actions, type ActionId } from "./actions";
import { indexOf } from "./cursor";
import type { Pane } from "./pane";
import { setScope } from "./view";

const opensDialog = (action: ActionId | undefined) => action === "commit" || action === "update-from-base";

/** Does what the rest of the window asks: an action, "turn-N", or a file. The focus moves at once; the rest waits for the files. */
export function useRequests(pane: Pane): void {
  const { agent, loaded, error, shown, filter, view } = pane;
  const waiting = useRef<PanelRequest>(undefined);

  const reveal = (request: PanelRequest) => {
    const root = request.root ?? agent.checkouts[0]?.root;
    const file = pane.files.find(({ change }) => change.root === root && change.path === request.path);
    if (file) {
      const line = { side: "new" as const, number: request.line ?? 0 };
      pane.fold([file], false);
      pane.moveTo({ fileId: file.id, line: indexOf(file.lines, line) < 0 ? undefined : line }, "top");
    } else if (filter || view.scope !== "all") {
      waiting.current = request;
      pane.setFilter("");
      setScope(agent.id, "all");
    } else showToast({ level: "info", title: `${request.path ?? ""} has no changes` });
  };
  const act = () => {
    const request = waiting.current;
    const action = actions.find(({ id }) => id === request?.action);
    if (!request || !(loaded || error || opensDialog(action?.id))) return;
    waiting.current = undefined;
    const cursor = pane.inSight();
    if (action) pane.run(action.id);
    else if (request.path) reveal(request);
    else if (cursor) pane.moveTo(cursor, "none");
  };
  const take = (request: PanelRequest) => {
    pane.focusDiffs();
    const turn = /^turn-(\d+)$/.exec(request.action ?? "")?.[1];
    waiting.current = turn ? undefined : request;
    if (turn) setScope(agent.id, "turn", Number(turn));
    else act();
  };
  usePanelRequest(agent.id, "changes", shown ? take : undefined);

  // What had to wait lapses if the user has gone elsewhere meanwhile, as it may take the focus.
  const active = useInActiveTile();
  const actWhenReady = useEffectEvent(() => {
    const elsewhere = !active || !shown || document.activeElement?.matches("input, textarea");
    if (elsewhere && waiting.current?.action) waiting.current = undefined;
    act();
  });
  useEffect(() => actWhenReady(), [loaded, error, filter, view]);
}
