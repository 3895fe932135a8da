import { useComposerAction } from "@/state/drafts";
import { permissionChoices } from "@/state/permissions";
import { useModels } from "@/state/queries";
import { modifierName } from "@/ui/keys";
import type { MenuAction } from "@/ui/Menu";
import { Picker, type Choice } from "@/ui/Picker";
import type { Permissions } from "@sdk";
import { Hammer, ListChecks, MessageCircle, Shield, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { modeName, nextMode } from "./modes";

export function PermissionsPicker(props: { value: Permissions; onChange: (value: Permissions) => void }) {
  return <Picker name="Permissions" icon={Shield} choices={permissionChoices} {...props} />;
}

const sandboxes: Choice<Permissions>[] = [
  { value: "edits", label: "No sandbox", detail: "The program runs with all your rights." },
  {
    value: "auto",
    label: "Sandbox",
    detail: "Where a sandbox is available, it keeps the program's edits to its checkouts.",
  },
  {
    value: "read-only",
    label: "Read-only sandbox",
    detail: "Where a sandbox is available, the program cannot edit its checkouts.",
  },
];

/** A program in a terminal asks Spinney nothing, so its permissions only choose its sandbox. */
export function SandboxPicker({ value, onChange }: { value: Permissions; onChange: (value: Permissions) => void }) {
  return (
    <Picker
      name="Sandbox"
      icon={Shield}
      choices={sandboxes}
      value={value === "ask" ? "edits" : value}
      onChange={onChange}
    />
  );
}

interface ModelPickerProps {
  harness: string;
  /** Empty for the harness's default. */
  value: string;
  onChange: (model: string) => void;
  prefix?: string;
  action?: MenuAction;
}

/** Listing models starts the harness, so it waits until the list is opened. */
export function ModelPicker({ harness, value, onChange, prefix, action }: ModelPickerProps) {
  const [opened, setOpened] = useState(false);
  const { data, error, isFetching, refetch } = useModels(harness, opened);
  const chosen = value || data?.default;
  const choices =
    data?.models.map(({ id, name, description }) => ({ value: id, label: name, detail: description })) ?? [];
  const name = choices.find((choice) => choice.value === chosen)?.label ?? value;
  const emptyNote = isFetching
    ? "Asking the harness for its models…"
    : (error?.message ?? "This harness offers no choice of model.");
  return (
    <Picker
      name="Model"
      text={[prefix, name].filter(Boolean).join(" · ") || "Default model"}
      value={chosen}
      choices={choices}
      note={choices.length === 0 && emptyNote}
      action={action}
      onChange={onChange}
      onOpen={() => (error ? void refetch() : setOpened(true))}
    />
  );
}

const modeIcons: Record<string, LucideIcon> = { plan: ListChecks, ask: MessageCircle };

interface ModePickerProps extends Pick<ModelPickerProps, "harness" | "value" | "onChange"> {
  note?: string;
}

/** It is left out once the harness is known to have no modes. Shift+Tab stays the way back for the focus. */
export function ModePicker({ harness, value, onChange, note = "" }: ModePickerProps) {
  const [opened, setOpened] = useState(false);
  const { data, error, isFetching, refetch } = useModels(harness, opened);
  const cycle = async () => {
    const next = nextMode((data ?? (await refetch({ cancelRefetch: false })).data)?.modes, value);
    if (next) onChange(next);
  };
  useComposerAction("nextMode", () => void cycle());

  const modes = data?.modes ?? [];
  if (data && modes.length === 0 && !opened) return null;
  const emptyNote = isFetching
    ? "Asking the harness for its modes…"
    : (error?.message ?? "This harness offers no choice of mode.");
  return (
    <Picker
      name="Mode"
      icon={modeIcons[value] ?? Hammer}
      text={modeName(modes, value)}
      value={value}
      choices={modes.map(({ id, description }) => ({ value: id, label: modeName(modes, id), detail: description }))}
      note={modes.length === 0 ? emptyNote : `${note} ${modifierName}+. chooses the next mode.`}
      onChange={onChange}
      onOpen={() => (error ? void refetch() : setOpened(true))}
    />
  );
}
