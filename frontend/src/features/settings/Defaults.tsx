import { builtinHarness } from "@/state/harnessFacts";
import { prefer, usePreferences } from "@/state/preferences";
import { useSettings, useUpdateSettings } from "@/state/queries";
import { Section, SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { HarnessSetting, ModelSetting } from "./pickers";

/** Changing a default also forgets this window's last choice, which would otherwise win over it. */
export function Defaults() {
  const settings = useSettings().data;
  const { mutate: update, error } = useUpdateSettings();
  const models = usePreferences((preferences) => preferences.models);
  if (!settings) return null;
  const setHarness = (defaultHarness: string) =>
    update({ defaultHarness }, { onSuccess: () => prefer({ harness: defaultHarness }) });
  const setModel = (defaultModel: string) =>
    update({ defaultModel }, { onSuccess: () => prefer({ models: { ...models, [builtinHarness]: "" } }) });
  return (
    <Section title="Defaults">
      <div className="divide-y card">
        <SettingRow
          name="Harness"
          detail="What a new agent uses unless you choose another."
          control={<HarnessSetting name="Default harness" value={settings.defaultHarness} onChange={setHarness} />}
        />
        <SettingRow
          name="Model"
          detail="For the built-in harness."
          control={
            <ModelSetting
              name="Default model"
              harness={builtinHarness}
              none="Automatic"
              value={settings.defaultModel}
              onChange={setModel}
            />
          }
        />
        <SettingRow
          name="Fallback model"
          detail="Takes over in the built-in harness during an outage. The conversation says so."
          control={
            <ModelSetting
              name="Fallback model"
              harness={builtinHarness}
              none="None"
              value={settings.fallbackModel}
              onChange={(fallbackModel) => update({ fallbackModel })}
            />
          }
        />
      </div>
      <Problem error={error} />
    </Section>
  );
}
