import { updateSettings, useSettings, useUpdateSettings } from "@/state/queries";
import { describeBudget } from "@/ui/budget";
import { BudgetForm } from "@/ui/BudgetForm";
import { Button } from "@/ui/Button";
import { EditableRow } from "@/ui/EditableRow";
import { Loading } from "@/ui/Empty";
import { parseNumber } from "@/ui/fieldText";
import { count } from "@/ui/format";
import { Section, SettingRow } from "@/ui/Page";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import type { Budget, OnLimit, Settings } from "@sdk";
import { useState } from "react";
import { HarnessSetting, ModelSetting } from "./pickers";
import { stallChoices } from "./stalls";

export function Limits() {
  const { data: settings, error } = useSettings();
  if (!settings) return error ? <Problem error={error} /> : <Loading label="Loading the settings" />;
  return (
    <>
      <Section title="At once">
        <div className="card">
          <EditableRow
            name="Working agents"
            detail="The rest wait in order. One that waits for your approval counts as working."
            summary={count(settings.maxWorkingAgents, "agent")}
            label="Agents"
            text={String(settings.maxWorkingAgents)}
            save={(text) => updateSettings({ maxWorkingAgents: parseNumber(text, { whole: true }) })}
          />
        </div>
      </Section>
      <Section title="Budgets">
        <div className="divide-y card">
          <BudgetRow
            name="Each new agent"
            detail="It pauses at the first limit that it reaches. Existing agents keep their own budgets."
            budget={settings.agentBudget}
            save={(agentBudget) => updateSettings({ agentBudget })}
          />
          <BudgetRow
            name="Each day"
            detail="For all agents together, from midnight to midnight."
            budget={settings.dailyBudget}
            save={(dailyBudget) => updateSettings({ dailyBudget })}
          />
        </div>
      </Section>
      <UnpricedSection unpriced={settings.unpriced} />
      <Section title="When an agent is held up">
        <div className="divide-y card">
          <OnLimitRow saved={settings.onLimit} />
          <StallRow minutes={settings.stallMinutes} />
          <EditableRow
            name="Restart a harness that dies"
            detail="After this many in a row, the turn fails."
            summary={settings.maxRestarts > 0 ? count(settings.maxRestarts, "restart") : "Never"}
            label="Restarts"
            text={String(settings.maxRestarts)}
            save={(text) => updateSettings({ maxRestarts: parseNumber(text, { whole: true }) })}
          />
        </div>
      </Section>
    </>
  );
}

function UnpricedSection({ unpriced }: Pick<Settings, "unpriced">) {
  const { tokensPerUsd, minutesPerUsd } = unpriced;
  return (
    <Section title="Where no cost is reported">
      <div className="divide-y card">
        <EditableRow
          name="A dollar in tokens"
          detail="For a harness that reports only tokens."
          summary={count(tokensPerUsd, "token")}
          label="Tokens"
          text={String(tokensPerUsd)}
          save={(text) =>
            updateSettings({ unpriced: { ...unpriced, tokensPerUsd: parseNumber(text, { whole: true }) } })
          }
        />
        <EditableRow
          name="A dollar in time"
          detail="For one that reports neither."
          summary={count(minutesPerUsd, "minute")}
          label="Minutes"
          text={String(minutesPerUsd)}
          save={(text) => updateSettings({ unpriced: { ...unpriced, minutesPerUsd: parseNumber(text) } })}
        />
      </div>
    </Section>
  );
}

interface BudgetRowProps {
  name: string;
  detail: string;
  budget: Budget;
  save: (budget: Budget) => Promise<void>;
}

function BudgetRow({ name, detail, budget, save }: BudgetRowProps) {
  const [editing, setEditing] = useState(false);
  const control = (
    <>
      <span className="mr-1.5 max-w-56 text-right text-soft">{describeBudget(budget) || "No limit"}</span>
      <Button small aria-expanded={editing} onClick={() => setEditing(!editing)}>
        Change
      </Button>
    </>
  );
  return (
    <SettingRow name={name} detail={detail} control={control}>
      {editing && (
        <BudgetForm
          autoFocus
          name={name}
          budget={budget}
          submitLabel="Save"
          onSubmit={(next) => save(next).then(() => setEditing(false))}
          onCancel={() => setEditing(false)}
        />
      )}
    </SettingRow>
  );
}

const actions: Segment<OnLimit["action"]>[] = [
  { value: "ask", label: "Ask me" },
  { value: "wait", label: "Wait" },
  { value: "switch", label: "Switch" },
];

const consequences = {
  ask: "The agent pauses until you choose what it does.",
  wait: "The agent continues by itself when the limit lifts.",
  switch: "The agent carries on with another harness or model, and keeps its conversation.",
};

function OnLimitRow({ saved }: { saved: OnLimit }) {
  const { mutate: update, error } = useUpdateSettings();
  // A switch can be saved only once it says what to switch to.
  const [choosing, setChoosing] = useState(false);
  const { harness = "", model = "" } = saved;
  const action = choosing ? "switch" : saved.action;
  const save = (onLimit: OnLimit) => {
    if (onLimit.action === "switch" && !onLimit.harness && !onLimit.model) setChoosing(true);
    else update({ onLimit }, { onSuccess: () => setChoosing(false) });
  };
  return (
    <SettingRow
      name="At a usage limit or an outage"
      detail={choosing ? "Choose what to switch to. Until then, nothing changes." : consequences[action]}
      control={
        <Segments
          label="What happens"
          value={action}
          segments={actions}
          onChange={(action) => save({ ...saved, action })}
        />
      }
    >
      {action === "switch" && (
        <div className="flex items-center justify-end gap-1.5">
          <span className="mr-1 text-soft">Switch to</span>
          <HarnessSetting
            name="Harness to switch to"
            none={harness ? undefined : model ? "The same harness" : "Choose a harness"}
            value={harness}
            onChange={(name) => save({ action, harness: name })}
          />
          {harness ? (
            <ModelSetting
              key={harness}
              name="Model to switch to"
              harness={harness}
              none="Its default model"
              value={model}
              onChange={(id) => save({ action, harness, model: id })}
            />
          ) : (
            model && <code className="text-small">{model}</code>
          )}
        </div>
      )}
      <Problem error={error} />
    </SettingRow>
  );
}

function StallRow({ minutes }: { minutes: number }) {
  const { mutate: update, error } = useUpdateSettings();
  return (
    <SettingRow
      name="Flag a silent agent"
      detail="It moves to Needs you, and keeps running."
      control={
        <Picker
          outlined
          name="Stall time"
          value={String(minutes)}
          choices={stallChoices(minutes)}
          onChange={(value) => update({ stallMinutes: Number(value) })}
        />
      }
    >
      <Problem error={error} />
    </SettingRow>
  );
}
