import { updateSettings, useSettings, useUpdateSettings } from "@/state/queries";
import { EditableRow } from "@/ui/EditableRow";
import { Loading } from "@/ui/Empty";
import { parseNumber } from "@/ui/fieldText";
import { count } from "@/ui/format";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Section, SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import type { Settings } from "@sdk";
import { ModelAliases } from "./ModelAliases";

export function Parallel() {
  const { data: settings, error } = useSettings();
  if (!settings) return error ? <Problem error={error} /> : <Loading label="Loading the settings" />;
  return (
    <>
      <Section title="Checks">
        <div className="divide-y card">
          <Switch
            setting="checkAfterTurn"
            checked={settings.checkAfterTurn}
            label="Run the checks after each turn that changed files"
            detail="Plans, best-of-N and landing run them either way."
          />
          <EditableRow
            name="Checks at once"
            detail="Over all agents. The rest wait in order."
            summary={count(settings.maxRunningChecks, "check")}
            label="Checks"
            text={String(settings.maxRunningChecks)}
            save={(text) => updateSettings({ maxRunningChecks: parseNumber(text, { whole: true }) })}
          />
          <EditableRow
            name="Time limit"
            detail="A check that takes longer is ended and fails, unless it names a limit of its own."
            summary={count(settings.checkTimeoutMinutes, "minute")}
            label="Minutes"
            text={String(settings.checkTimeoutMinutes)}
            save={(text) => updateSettings({ checkTimeoutMinutes: parseNumber(text) })}
          />
        </div>
      </Section>
      <Section title="Bringing work together">
        <div className="divide-y card">
          <Switch
            setting="conflictForecast"
            checked={settings.conflictForecast}
            label="Warn of conflicts while agents work"
            detail="Their changes are merged on trial, with each other and with the base branch."
          />
          <LandMethodRow method={settings.landMethod} />
        </div>
      </Section>
      <ModelAliases aliases={settings.modelAliases} />
      <Section title="Subagent limit">
        <div className="card">
          <EditableRow
            name="Under one agent"
            detail="Counted over its whole tree. An agent that asks for more is told of the limit."
            summary={settings.maxSubagents > 0 ? count(settings.maxSubagents, "subagent") : "None"}
            label="Subagents"
            text={String(settings.maxSubagents)}
            save={(text) => updateSettings({ maxSubagents: parseNumber(text, { whole: true }) })}
          />
        </div>
      </Section>
    </>
  );
}

interface SwitchProps {
  setting: "checkAfterTurn" | "conflictForecast";
  checked: boolean;
  label: string;
  detail: string;
}

function Switch({ setting, ...box }: SwitchProps) {
  const { mutate: update, error } = useUpdateSettings();
  return (
    <div className="space-y-2.5 px-3.5 py-3">
      <LabelledCheckbox {...box} onChange={(checked) => update({ [setting]: checked })} />
      <Problem error={error} />
    </div>
  );
}

const methods: Segment<Settings["landMethod"]>[] = [
  { value: "merge", label: "Merge" },
  { value: "squash", label: "Squash" },
  { value: "rebase", label: "Rebase" },
];

const consequences = {
  merge: "The agent’s commits are kept, and merged into the base branch.",
  squash: "The agent’s work becomes one commit on the base branch.",
  rebase: "The agent’s commits are replayed on top of the base branch.",
};

function LandMethodRow({ method }: { method: Settings["landMethod"] }) {
  const { mutate: update, error } = useUpdateSettings();
  return (
    <SettingRow
      name="Land by"
      detail={consequences[method]}
      control={
        <Segments label="Method" value={method} segments={methods} onChange={(landMethod) => update({ landMethod })} />
      }
    >
      <Problem error={error} />
    </SettingRow>
  );
}
