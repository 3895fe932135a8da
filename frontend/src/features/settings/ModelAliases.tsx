import { useSettings, useUpdateSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Plus } from "lucide-react";
import { useRef, useState } from "react";
import { HarnessSetting, ModelSetting } from "./pickers";

type Aliases = Record<string, string>;

export function ModelAliases({ aliases }: { aliases: Aliases }) {
  const [adding, setAdding] = useState(false);
  const add = useRef<HTMLButtonElement>(null);
  const remove = useUpdateSettings();
  const entries = Object.entries(aliases);
  const close = () => {
    setAdding(false);
    add.current?.focus();
  };
  return (
    <Section
      title="Model aliases"
      action={
        <Button ref={add} small look="quiet" icon={Plus} aria-expanded={adding} onClick={() => setAdding(!adding)}>
          Add an alias
        </Button>
      }
    >
      <ul className="divide-y card">
        {entries.length === 0 && !adding && (
          <li className="px-3.5 py-3 text-soft">
            None yet. An alias is a short name for a harness and a model, as in{" "}
            <code className="text-small">/best-of-n fast,deep</code>.
          </li>
        )}
        {entries.map(([name, target]) => (
          <li key={name} className="flex items-center gap-3 px-3.5 py-2.5 wrap-anywhere">
            <span className="min-w-24 font-medium">{name}</span>
            <code className="min-w-0 flex-1 text-small text-soft">{target}</code>
            <Button
              small
              aria-label={`Remove ${name}`}
              busy={remove.isPending}
              onClick={() => {
                add.current?.focus();
                remove.mutate({ modelAliases: Object.fromEntries(entries.filter(([other]) => other !== name)) });
              }}
            >
              Remove
            </Button>
          </li>
        ))}
        {adding && (
          <li>
            <AliasForm aliases={aliases} onClose={close} />
          </li>
        )}
      </ul>
      <Problem error={remove.error} />
    </Section>
  );
}

function AliasForm({ aliases, onClose }: { aliases: Aliases; onClose: () => void }) {
  const defaultHarness = useSettings().data?.defaultHarness ?? "";
  const [name, setName] = useState("");
  const [{ harness, model }, choose] = useState({ harness: defaultHarness, model: "" });
  const save = useUpdateSettings();
  return (
    <form
      aria-label="New alias"
      className="space-y-2.5 px-3.5 py-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        const modelAliases = { ...aliases, [name.trim()]: model ? `${harness}:${model}` : harness };
        save.mutate({ modelAliases }, { onSuccess: onClose });
      }}
    >
      <div className="flex flex-wrap items-end gap-1.5">
        <Field
          autoFocus
          label="Alias"
          placeholder="fast"
          className="w-36"
          value={name}
          onChange={setName}
          onKeyDown={({ key }) => key === "Escape" && onClose()}
        />
        <div className="flex h-[30px] flex-1 items-center gap-1.5">
          <HarnessSetting name="Harness" value={harness} onChange={(harness) => choose({ harness, model: "" })} />
          <ModelSetting
            key={harness}
            name="Model"
            harness={harness}
            none="Its default model"
            value={model}
            onChange={(model) => choose({ harness, model })}
          />
        </div>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={!name.trim()} busy={save.isPending}>
          {Object.hasOwn(aliases, name.trim()) ? "Replace" : "Add"}
        </Button>
      </div>
      <Problem error={save.error} />
    </form>
  );
}
