import { api } from "@/state/connection";
import { refreshHarnesses } from "@/state/queries";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import type { Provider } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import {
  modelForm,
  priceLabels,
  providerForm,
  readProviderForm,
  sizeLabels,
  type Ability,
  type ModelForm,
  type Price,
  type Size,
} from "./modelForm";

/** A provider's time-out, and what it does not say of its models. */
export function ProviderDialog({ provider, onClose }: { provider: Provider; onClose: () => void }) {
  const [form, setForm] = useState(() => providerForm(provider));
  const { timeout, models } = form;
  const setModels = (next: ModelForm[]) => setForm({ timeout, models: next });
  const add = useRef<HTMLButtonElement>(null);
  const save = useMutation({
    mutationFn: async () => {
      await api().updateProvider(provider.name, readProviderForm(timeout, models));
      await refreshHarnesses();
    },
    onSuccess: onClose,
  });
  const remove = (index: number) => {
    add.current?.focus();
    setModels(models.toSpliced(index, 1));
  };
  return (
    <Dialog
      wide
      busy
      title={`Adjust ${provider.label}`}
      description="What you leave empty is asked of the provider. A model named here is offered even if the provider does not list it."
      onClose={onClose}
      onSubmit={() => save.mutate()}
      actions={
        <>
          <Button
            ref={add}
            look="quiet"
            icon={Plus}
            className="mr-auto"
            onClick={() => setModels([...models, modelForm()])}
          >
            Add a model
          </Button>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" busy={save.isPending}>
            Save
          </Button>
        </>
      }
    >
      <Field
        label="Time-out, in seconds of silence"
        placeholder="300"
        inputMode="decimal"
        className="w-52"
        value={timeout}
        onChange={(text) => setForm({ timeout: text, models })}
      />
      {models.map((model, index) => (
        <ModelFields
          key={index}
          model={model}
          onChange={(change) => setModels(models.with(index, { ...model, ...change }))}
          onRemove={() => remove(index)}
        />
      ))}
      <Problem error={save.error} />
    </Dialog>
  );
}

const answers: Choice<Ability>[] = [
  { value: "unset", label: "As the provider says" },
  { value: "yes", label: "Yes" },
  { value: "no", label: "No" },
];

interface ModelFieldsProps {
  model: ModelForm;
  onChange: (change: Partial<ModelForm>) => void;
  onRemove: () => void;
}

function ModelFields({ model, onChange, onRemove }: ModelFieldsProps) {
  const number = (key: Size | Price, label: string) => (
    <Field
      key={key}
      label={label}
      inputMode="decimal"
      value={model[key]}
      onChange={(text) => onChange({ [key]: text })}
    />
  );
  const ability = (key: "images" | "reasoning", name: string) => (
    <div className="flex items-center gap-2">
      <span className="text-small text-soft">{name}</span>
      <Picker
        outlined
        name={name}
        value={model[key]}
        choices={answers}
        onChange={(value) => onChange({ [key]: value })}
      />
    </div>
  );
  return (
    <div role="group" aria-label={model.id || "New model"} className="space-y-3 rounded-md border p-3">
      <div className="grid grid-cols-4 gap-3">
        <Field
          autoFocus={model.id === ""}
          label="Model ID"
          className="col-span-2"
          value={model.id}
          onChange={(id) => onChange({ id })}
        />
        {(Object.keys(sizeLabels) as Size[]).map((key) => number(key, sizeLabels[key]))}
        {(Object.keys(priceLabels) as Price[]).map((key) => number(key, `${priceLabels[key]}, $ a million`))}
      </div>
      <div className="flex items-center gap-4">
        {ability("images", "Images")}
        {ability("reasoning", "Reasoning")}
        <IconButton icon={Trash2} label="Remove this model" className="ml-auto" onClick={onRemove} />
      </div>
    </div>
  );
}
