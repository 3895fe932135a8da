import { canLand, landAgents } from "@/state/landing";
import { Button, IconButton } from "@/ui/Button";
import { keysLabel } from "@/ui/keys";
import type { Agent } from "@sdk";
import { PlaneLanding, X } from "lucide-react";
import { actionsFor, phrase } from "./actions";
import { focusList, select } from "./inbox";
import { perform, usePerforming } from "./perform";

export function SelectionBar({ agents }: { agents: Agent[] }) {
  const busy = usePerforming(({ busy }) => agents.some(({ id }) => busy.has(id)));
  const clear = () => {
    select([]);
    focusList();
  };
  return (
    <section
      aria-label="Selected agents"
      className="mx-2 mt-2 flex-none rounded-md border bg-raised p-1 shadow-float"
      onKeyDown={({ key }) => key === "Escape" && clear()}
    >
      <div className="flex items-center pl-1.5">
        <p role="status" className="flex-1 text-small font-medium">
          {agents.length.toLocaleString("en-GB")} selected{busy && ", working…"}
        </p>
        {agents.some(canLand) && (
          <Button small icon={PlaneLanding} className="mr-1" disabled={busy} onClick={() => landAgents(agents)}>
            Land…
          </Button>
        )}
        <IconButton small icon={X} label="Clear the selection" onClick={clear} />
      </div>
      <div className="flex flex-wrap">
        {actionsFor(agents).map((action) => (
          <IconButton
            key={action.id}
            icon={action.icon}
            label={phrase(action.label)}
            title={phrase(action.label) + (action.key ? ` (${keysLabel(action.key)})` : "")}
            disabled={busy}
            onClick={() => {
              focusList(); // the bar goes with the selection
              perform(action, agents);
            }}
          />
        ))}
      </div>
    </section>
  );
}
