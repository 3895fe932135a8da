import { closeDialog } from "@/state/dialogs";
import { builtinHarness } from "@/state/harnessFacts";
import { prefer, usePreferences } from "@/state/preferences";
import { updateSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { OptionRow } from "@/ui/OptionRow";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import type { ProviderModels } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { hostOf, keyPlace, matchingModels } from "./providerFacts";

const fewModels = 7;

/** This window's own last choices would otherwise win over the new defaults. */
async function adopt(model: string): Promise<void> {
  await updateSettings({ defaultHarness: builtinHarness, defaultModel: model });
  prefer({ harness: builtinHarness, models: { ...usePreferences.getState().models, [builtinHarness]: "" } });
  closeDialog();
  showToast({ level: "done", title: "New agents use the built-in harness", lines: [model] });
}

/** The step after a provider has answered: choosing the model for new agents. */
export function ModelDialog({ answer }: { answer: ProviderModels }) {
  const { provider } = answer;
  const models = answer.models.toSorted((a, b) => Number(b.id === answer.default) - Number(a.id === answer.default));
  const [search, setSearch] = useState("");
  const [picked, setPicked] = useState<string>();
  const save = useMutation({ mutationFn: adopt });
  const shown = matchingModels(models, search);
  const chosen = shown.find(({ id }) => id === picked) ?? shown[0];
  const place = keyPlace(provider);
  return (
    <Dialog
      title="Choose a model"
      description={place ? `${provider.label} answered. Its key is ${place}.` : `Connected to ${hostOf(provider)}.`}
      onClose={closeDialog}
      onSubmit={() => chosen && save.mutate(chosen.id)}
      actions={
        <>
          <Button onClick={closeDialog}>Not now</Button>
          <Button type="submit" look="primary" disabled={!chosen} busy={save.isPending}>
            Use for new agents
          </Button>
        </>
      }
    >
      {models.length > fewModels && <Field label="Search" value={search} onChange={setSearch} />}
      {chosen ? (
        <div
          role="radiogroup"
          aria-label="Models"
          className="max-h-64 divide-y overflow-y-auto rounded-md border bg-page"
        >
          {shown.map(({ id, name, description }) => (
            <OptionRow
              key={id}
              type="radio"
              name="model"
              label={name}
              detail={description === provider.label ? undefined : description}
              checked={id === chosen.id}
              onPress={() => setPicked(id)}
            />
          ))}
        </div>
      ) : (
        <p className="text-soft">
          {models.length > 0 ? "No model matches." : "It lists no models. Load one there, then connect again."}
        </p>
      )}
      <Problem error={save.error} />
    </Dialog>
  );
}
