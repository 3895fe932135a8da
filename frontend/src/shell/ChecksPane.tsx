import { Checks } from "@/features/checks/Checks";
import { Evidence } from "@/features/evidence/Evidence";
import type { PaneProps } from "@/state/panels";

export default function ChecksPane(props: PaneProps) {
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <Checks {...props} />
      <Evidence {...props} />
    </div>
  );
}
