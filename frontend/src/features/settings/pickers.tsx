import { describeState } from "@/state/harnessFacts";
import { useHarnesses, useModels } from "@/state/queries";
import { Picker, type Choice } from "@/ui/Picker";
import { useState } from "react";

interface SettingPickerProps {
  name: string;
  value: string;
  /** What it means to choose nothing. Without it, something must be chosen. */
  none?: string;
  onChange: (value: string) => void;
}

function withNone(none: string | undefined, choices: Choice<string>[]): Choice<string>[] {
  return none ? [{ value: "", label: none }, ...choices] : choices;
}

export function HarnessSetting({ none, ...picker }: SettingPickerProps) {
  const harnesses = useHarnesses().data?.filter(({ scripted }) => !scripted) ?? [];
  const choices = withNone(
    none,
    harnesses.map((harness) => ({ value: harness.name, label: harness.label, detail: describeState(harness) })),
  );
  const text = choices.find(({ value }) => value === picker.value)?.label ?? picker.value;
  return <Picker outlined text={text} choices={choices} {...picker} />;
}

/** Listing models starts the harness or calls its providers, so it waits until the list is opened. */
export function ModelSetting({ harness, none, ...picker }: SettingPickerProps & { harness: string }) {
  const [opened, setOpened] = useState(false);
  const { data, error, isFetching, refetch } = useModels(harness, opened);
  const models = data?.models.map(({ id, name }) => ({ value: id, label: name, detail: id === name ? "" : id })) ?? [];
  return (
    <Picker
      outlined
      text={picker.value || none}
      choices={withNone(none, models)}
      note={
        isFetching
          ? "Asking for the models…"
          : (error?.message ?? (!models.length && "There are no models to choose from."))
      }
      onOpen={() => (error ? void refetch() : setOpened(true))}
      {...picker}
    />
  );
}
