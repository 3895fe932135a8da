import { PlanView } from "@/features/plan/PlanView";
import { Subagents } from "@/features/subagents/Subagents";
import type { PaneProps } from "@/state/panels";

export default function PlanPane(props: PaneProps) {
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <PlanView {...props} />
      <Subagents {...props} />
    </div>
  );
}
