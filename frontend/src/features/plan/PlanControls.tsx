import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { isOver, isPlanUnderWay } from "@/state/plans";
import { Button, IconButton, onSingleClick } from "@/ui/Button";
import { Menu, type MenuAction } from "@/ui/Menu";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import type { Plan } from "@sdk";
import { CircleStop, Ellipsis, Pencil, Plus, Trash2 } from "lucide-react";
import { specOf } from "./draft";
import { useEdits, useHasEdits } from "./edits";
import { openSheet } from "./opened";
import { usePlanCall } from "./usePlanCall";
import { startLabel } from "./wording";

async function remove(plan: Plan): Promise<void> {
  await stored(api().deletePlan(plan.agent));
  const restore = () =>
    toastOnFailure("Could not restore the draft", api().savePlan(plan.agent, { plan: specOf(plan) }));
  showToast(
    plan.state === "draft"
      ? { level: "done", title: "Removed the draft", action: { label: "Undo", run: restore } }
      : { level: "done", title: "Removed the plan", lines: ["What its steps merged is kept."] },
  );
}

/** One button does both, so that the focus stays where it was pressed. */
export function StartStopButton({ plan, onDone }: { plan: Plan; onDone?: () => void }) {
  const { call, busy } = usePlanCall(plan.agent, onDone);
  const start = startLabel(plan);
  // Starting what is saved would leave the edits behind, so they are shown first.
  const editFirst = useHasEdits(plan.agent) && plan.state === "draft";
  const edit = () => openSheet({ kind: "edit", agentId: plan.agent });
  const press = () =>
    call(() => (start ? api().startPlan(plan.agent) : api().stopPlan(plan.agent)), {
      onError: (error) => showFailure(`Could not ${start ? "start" : "stop"} the plan`, error),
    });
  return (
    <Button small look={start ? "primary" : "plain"} busy={busy} onClick={onSingleClick(editFirst ? edit : press)}>
      {start ?? "Stop plan"}
    </Button>
  );
}

export function PlanControls({ plan, onRemoved }: { plan: Plan; onRemoved?: () => void }) {
  const { agent: agentId, state } = plan;
  const edits = useEdits(agentId);
  const isForNewPlan = edits !== undefined && edits.revision === undefined && isOver(plan);
  const start = startLabel(plan);
  const more: MenuAction[] = [
    ...(isOver(plan)
      ? [{ label: "Write a new plan…", icon: Plus, run: () => openSheet({ kind: "new", agentId }) }]
      : []),
    ...(start && isPlanUnderWay(plan)
      ? [
          {
            label: "Stop plan",
            icon: CircleStop,
            run: () => toastOnFailure("Could not stop the plan", api().stopPlan(agentId)),
          },
        ]
      : []),
    ...(isPlanUnderWay(plan)
      ? []
      : [
          {
            label: state === "draft" ? "Remove the draft" : "Remove the plan",
            icon: Trash2,
            run: () => toastOnFailure("Could not remove the plan", remove(plan).then(onRemoved)),
          },
        ]),
  ];
  return (
    <div className="flex flex-none items-center gap-1.5">
      {(state !== "done" || edits) && (
        <Button small icon={Pencil} onClick={() => openSheet({ kind: isForNewPlan ? "new" : "edit", agentId })}>
          {edits ? "Unsaved edits" : "Edit"}
        </Button>
      )}
      {state !== "done" && <StartStopButton plan={plan} />}
      {more.length > 0 && (
        <Menu groups={() => [more]}>
          <IconButton small icon={Ellipsis} label="Plan actions" />
        </Menu>
      )}
    </div>
  );
}
