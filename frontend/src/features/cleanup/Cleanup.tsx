import { useAgents } from "@/state/agents";
import { api } from "@/state/connection";
import { refreshDiskUse, updateSettings, useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { EditableRow } from "@/ui/EditableRow";
import { parseNumber } from "@/ui/fieldText";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { LevelIcon } from "@/ui/StatusIcon";
import { Warnings } from "@/ui/Warnings";
import { useMutation } from "@tanstack/react-query";
import { BrushCleaning } from "lucide-react";
import { cleanupRules, describeCleanup } from "./wording";

function titleOf(agentId: string): string {
  return useAgents.getState().byId.get(agentId)?.agent.title ?? agentId;
}

export function Cleanup() {
  const settings = useSettings().data;
  const cleanup = useMutation({ mutationFn: () => api().cleanup(), onSettled: () => void refreshDiskUse() });
  const button = (
    <Button small icon={BrushCleaning} busy={cleanup.isPending} onClick={() => cleanup.mutate()}>
      {cleanup.isPending ? "Cleaning up…" : "Clean up now"}
    </Button>
  );
  return (
    <Section title="Cleanup" action={button}>
      <Problem error={cleanup.error} />
      <div role="status" className="space-y-2 empty:hidden">
        {cleanup.data && (
          <>
            <div className="flex gap-2 rounded-lg bg-added px-3 py-2">
              <LevelIcon level="done" className="mt-[3px]" />
              <div className="min-w-0 wrap-anywhere">
                {describeCleanup(cleanup.data, titleOf).map((sentence) => (
                  <p key={sentence}>{sentence}</p>
                ))}
              </div>
            </div>
            <Warnings warnings={cleanup.data.warnings} />
          </>
        )}
      </div>
      {settings && (
        <ul className="divide-y card">
          {cleanupRules(settings).map(({ setting, unit, name, value, meaning }) => (
            <li key={setting}>
              <EditableRow
                name={name}
                detail={meaning}
                summary={value}
                label={unit}
                text={String(settings[setting])}
                save={(text) => updateSettings({ [setting]: parseNumber(text, { whole: unit === "Worktrees" }) })}
              />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
