import { useModels } from "@/state/queries";
import { Picker, type Choice } from "@/ui/Picker";
import type { Permissions } from "@sdk";
import { Shield } from "lucide-react";
import { useState } from "react";

const permissions: Choice<Permissions>[] = [
  { value: "read-only", label: "Read only", detail: "Reads and searches. Edits and commands are denied." },
  { value: "ask", label: "Ask first", detail: "Asks before it edits a file or runs a command." },
  { value: "edits", label: "Allow edits", detail: "Edits its own checkout freely, and asks before commands." },
  { value: "auto", label: "Allow all", detail: "Never asks. Commands run with all your rights." },
];

export function PermissionsPicker(props: { value: Permissions; onChange: (value: Permissions) => void }) {
  return <Picker name="Permissions" icon={Shield} choices={permissions} {...props} />;
}

interface ModelPickerProps {
  harness: string;
  /** Empty for the harness's default. */
  value: string;
  onChange: (model: string) => void;
  prefix?: string;
}

/** Listing models starts the harness, so it waits until the list is opened. */
export function ModelPicker({ harness, value, onChange, prefix }: ModelPickerProps) {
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
      onChange={onChange}
      onOpen={() => (error ? void refetch() : setOpened(true))}
    />
  );
}
