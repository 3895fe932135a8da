import { describeState } from "@/state/harnessFacts";
import { useHarnesses, useModels, useSettings } from "@/state/queries";
import { GrowingField } from "@/ui/GrowingField";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Picker } from "@/ui/Picker";
import type { DefinitionSpec } from "@sdk";
import { useState, type ReactNode } from "react";

export type Choices = Pick<DefinitionSpec, "harness" | "model" | "readOnly" | "shared">;

interface ProseFieldProps {
  label: string;
  value: string;
  placeholder: string;
  autoFocus?: boolean;
  onChange: (text: string) => void;
}

/** Enter makes a new line, and with Ctrl or Cmd sends the form. */
export function ProseField({ label, onChange, ...field }: ProseFieldProps) {
  return (
    <label className="block space-y-1">
      <span className="block text-small text-soft">{label}</span>
      <GrowingField
        {...field}
        className="field max-h-64 min-h-24"
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
        }}
      />
    </label>
  );
}

/** For pickers, which name themselves to a screen reader. */
export function Captioned({ caption, children }: { caption: string; children: ReactNode }) {
  return (
    <div className="space-y-1">
      <p className="text-small text-soft">{caption}</p>
      <div className="flex gap-1.5">{children}</div>
    </div>
  );
}

interface ChoiceFieldsProps {
  value: Choices;
  /** The harness that it has if none is chosen, where that is known. */
  inherited?: string;
  /** Why it must be read-only, if it must. */
  forced?: string;
  /** It runs on another host than its parent, whose checkout it then cannot share. */
  apart?: boolean;
  onChange: (change: Choices) => void;
}

/** What a subagent runs on, and where. */
export function ChoiceFields({ value, inherited, forced, apart, onChange }: ChoiceFieldsProps) {
  const { harness = "", model = "", readOnly = false, shared = false } = value;
  const harnesses = useHarnesses().data?.filter(({ scripted, terminal }) => !scripted && !terminal) ?? [];
  const choices = [
    { value: "", label: "The parent’s harness" },
    ...harnesses.map((each) => ({ value: each.name, label: each.label, detail: describeState(each) })),
  ];
  return (
    <>
      <Captioned caption="Harness and model">
        <Picker
          outlined
          name="Harness"
          value={harness}
          text={choices.find((each) => each.value === harness)?.label ?? harness}
          choices={choices}
          onChange={(chosen) => onChange({ harness: chosen, model: "" })}
        />
        <ModelPicker harness={harness || inherited} value={model} onChange={(chosen) => onChange({ model: chosen })} />
      </Captioned>
      {forced ? (
        <p className="text-soft">{forced}</p>
      ) : (
        <LabelledCheckbox
          label="Read only"
          detail="Edits and commands are denied. It is shown the parent’s diff."
          checked={readOnly}
          onChange={(checked) => onChange({ readOnly: checked })}
        />
      )}
      {!apart && (
        <LabelledCheckbox
          label="Work in the parent’s checkout"
          detail="Otherwise it gets its own worktree, with the parent’s files as they are then."
          checked={shared}
          onChange={(checked) => onChange({ shared: checked })}
        />
      )}
    </>
  );
}

/** Listing models may start the harness, so it waits until the list is opened. */
function ModelPicker(props: { harness?: string; value: string; onChange: (model: string) => void }) {
  const { harness = "", value, onChange } = props;
  const [opened, setOpened] = useState(false);
  const { data, error, isFetching } = useModels(harness, opened && harness !== "");
  const aliases = Object.entries(useSettings().data?.modelAliases ?? {});
  const choices = [
    { value: "", label: "The usual model" },
    ...aliases.map(([name, detail]) => ({ value: name, label: name, detail })),
    ...(data?.models ?? [])
      .filter(({ id }) => !aliases.some(([name]) => name === id))
      .map(({ id, name }) => ({ value: id, label: name })),
  ];
  const note = harness
    ? isFetching
      ? "Asking for the models…"
      : error?.message
    : "Choose a harness to see its models.";
  return (
    <Picker
      outlined
      name="Model"
      value={value}
      text={choices.find((each) => each.value === value)?.label ?? value}
      choices={choices}
      note={note}
      onOpen={() => setOpened(true)}
      onChange={onChange}
    />
  );
}
