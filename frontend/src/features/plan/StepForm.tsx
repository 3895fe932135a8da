import { harnessStates } from "@/state/harnessFacts";
import { HostPicker } from "@/state/HostPicker";
import { stepTitle } from "@/state/plans";
import { useHarnesses, useModels } from "@/state/queries";
import { Button, IconButton } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { GrowingField } from "@/ui/GrowingField";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Picker } from "@/ui/Picker";
import type { Agent, PlanSpec, StepSpec } from "@sdk";
import { Bot, Plus, Trash2, X } from "lucide-react";
import { useRef, useState, type ComponentProps } from "react";
import { cannotFollow } from "./draft";

interface StepFormProps {
  parent: Agent;
  spec: PlanSpec;
  step: StepSpec;
  onChange: (change: Partial<StepSpec>) => void;
  onToggleLink: (from: string) => void;
  onRemove: () => void;
}

export function StepForm({ parent, spec, step, onChange, onToggleLink, onRemove }: StepFormProps) {
  const { title = "", prompt, owns, readOnly = false, approval = false } = step;
  return (
    <>
      <Field
        label="Title"
        name="title"
        placeholder="The start of its task"
        value={title}
        onChange={(title) => onChange({ title })}
      />
      <TextField
        label="Task"
        rows={3}
        placeholder="What its subagent should do"
        value={prompt}
        onChange={(event) => onChange({ prompt: event.target.value })}
      />
      {!readOnly && (
        <PathsField
          label="Paths that it owns"
          parent={parent}
          example="api/**"
          paths={owns}
          onChange={(owns) => onChange({ owns })}
        />
      )}
      {!readOnly && !owns?.some((path) => path.trim()) && (
        <p className="-mt-2 text-small text-faint">With none, it may change any path that no step beside it owns.</p>
      )}
      <Follows spec={spec} step={step} onToggleLink={onToggleLink} />
      <HarnessChoice parent={parent} step={step} onChange={onChange} />
      <div className="flex empty:hidden">
        <HostPicker
          value={step.host ?? ""}
          usual={{ host: parent.host, label: "The same as the parent" }}
          onChange={(host) => onChange({ host })}
        />
      </div>
      <div className="space-y-1.5">
        <LabelledCheckbox
          label="Read only"
          detail="It reports, and may change nothing."
          checked={readOnly}
          onChange={(readOnly) => onChange({ readOnly })}
        />
        <LabelledCheckbox
          label="Wait for my approval"
          detail="Its result is merged only once you approve."
          checked={approval}
          onChange={(approval) => onChange({ approval })}
        />
      </div>
      <Button small icon={Trash2} onClick={onRemove}>
        Remove step
      </Button>
    </>
  );
}

function TextField({ label, className = "", ...field }: ComponentProps<typeof GrowingField> & { label: string }) {
  return (
    <label className="block space-y-1">
      <span className="block text-small text-soft">{label}</span>
      <GrowingField aria-label={label} className={`field max-h-56 ${className}`} {...field} />
    </label>
  );
}

interface PathsFieldProps {
  label: string;
  parent: Agent;
  example: string;
  paths: string[] | undefined;
  onChange: (paths: string[]) => void;
}

export function PathsField({ label, parent: { checkouts }, example, paths = [], onChange }: PathsFieldProps) {
  const root = checkouts.length > 1 ? `${checkouts[0]?.root.split(/[/\\]/).at(-1) ?? ""}/` : "";
  return (
    <TextField
      label={label}
      rows={2}
      spellCheck={false}
      className="font-mono text-small placeholder:font-sans"
      placeholder={`One on each line, such as ${root}${example}`}
      value={paths.join("\n")}
      onChange={(event) => onChange(event.target.value.split("\n"))}
    />
  );
}

function Follows({ spec, step, onToggleLink }: Pick<StepFormProps, "spec" | "step" | "onToggleLink">) {
  const group = useRef<HTMLDivElement>(null);
  const barred = cannotFollow(spec, step.id);
  const followed = spec.steps.filter(({ id }) => step.after?.includes(id));
  const others = spec.steps.filter((other) => !barred.has(other.id) && !followed.includes(other));
  return (
    <div ref={group} role="group" aria-label="Starts after" className="space-y-1">
      <p className="text-small text-soft">Starts after</p>
      <div className="flex flex-wrap items-center gap-1">
        {followed.map((other) => (
          <span key={other.id} className="flex h-7 max-w-full items-center rounded-md border bg-inset pr-px pl-2">
            <bdi className="truncate">{stepTitle(other)}</bdi>
            <IconButton
              small
              icon={X}
              label={`Do not wait for “${stepTitle(other)}”`}
              className="*:size-3"
              onClick={() => {
                group.current?.querySelector<HTMLElement>("[aria-haspopup]")?.focus();
                onToggleLink(other.id);
              }}
            />
          </span>
        ))}
        <Picker
          name="Starts after"
          icon={Plus}
          text="Choose a step"
          value={undefined}
          choices={others.map((other) => ({ value: other.id, label: stepTitle(other) }))}
          note={others.length === 0 && "No other step can come before this one."}
          onChange={onToggleLink}
        />
      </div>
    </div>
  );
}

/** Listing models starts the harness, so it waits until the list is opened. */
function HarnessChoice({ parent, step, onChange }: Pick<StepFormProps, "parent" | "step" | "onChange">) {
  const { harness = "", model = "" } = step;
  const all = useHarnesses().data ?? [];
  const [listedFor, setListedFor] = useState<string>();
  const used = harness || parent.harness;
  const models = useModels(used, listedFor === used);
  const offered = all.filter(({ name, terminal, scripted }) => name === used || (!terminal && !scripted));
  const label = (name: string) => all.find((each) => each.name === name)?.label ?? name;
  const modelChoices = models.data?.models.map(({ id, name }) => ({ value: id, label: name })) ?? [];
  return (
    <div className="flex gap-1.5 *:min-w-0 *:flex-initial!">
      <Picker
        outlined
        name="Harness"
        icon={Bot}
        text={label(used)}
        value={harness}
        choices={[
          { value: "", label: "The same as the parent", detail: label(parent.harness) },
          ...offered.map(({ name, label, state }) => ({
            value: name,
            label,
            detail: state === "ready" ? undefined : harnessStates[state],
          })),
        ]}
        onChange={(name) => name !== harness && onChange({ harness: name, model: "" })}
      />
      <Picker
        outlined
        name="Model"
        text={modelChoices.find(({ value }) => value === model)?.label ?? (model || "Default model")}
        value={model}
        choices={[{ value: "", label: "Default model" }, ...modelChoices]}
        note={models.isFetching ? "Asking the harness for its models…" : models.error?.message}
        onChange={(model) => onChange({ model })}
        onOpen={() => setListedFor(used)}
      />
    </div>
  );
}
