import { api } from "@/state/connection";
import { showSettings, useHarness } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { joinWords, splitWords } from "@/ui/fieldText";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import type { HarnessSetting, Settings } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { changedVariables } from "./variables";

const kinds: Segment<"acp" | "terminal">[] = [
  { value: "acp", label: "Speaks ACP" },
  { value: "terminal", label: "Runs in a terminal" },
];

interface HarnessDialogProps {
  /** Undefined for a new one. */
  harness: HarnessSetting | undefined;
  taken: string[];
  onClose: () => void;
}

export function HarnessDialog({ harness, taken, onClose }: HarnessDialogProps) {
  const [typedName, setName] = useState(harness?.name ?? "");
  const [command, setCommand] = useState(joinWords(harness?.command ?? []));
  const [terminal, setTerminal] = useState(harness?.terminal ?? false);
  const [variables, setVariables] = useState(harness?.variables.join("\n") ?? "");
  const [removing, setRemoving] = useState(false);
  const name = typedName.trim();
  const known = useHarness(name);
  const change = useMutation({
    mutationFn: async (request: () => Promise<Settings>) => showSettings(await request()),
    onSuccess: onClose,
  });
  const save = () => {
    if (!harness && taken.includes(name))
      throw new Error(`You already have a harness named “${name}”. Change that one, or choose another name.`);
    if (!command.trim() && (!known || known.custom)) throw new Error("Type the command that starts it.");
    const env = changedVariables(variables, harness?.variables ?? []);
    return api().saveHarness({ name, command: splitWords(command), terminal, ...env });
  };
  const actions = (
    <>
      {harness && (
        <Button
          look={removing ? "danger" : "quiet"}
          className="mr-auto"
          onClick={({ detail }) =>
            removing && detail <= 1 ? change.mutate(() => api().removeHarness(name)) : setRemoving(true)
          }
        >
          {removing ? "Remove it and its variables" : "Remove…"}
        </Button>
      )}
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary" busy={change.isPending}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      title={harness ? `Change ${harness.name}` : "Add a harness"}
      description="A change applies when the harness next starts. Under a preset’s name, it adjusts that preset."
      actions={actions}
      busy
      onClose={onClose}
      onSubmit={() => change.mutate(save)}
    >
      {!harness && <Field required label="Name" placeholder="my-agent" value={typedName} onChange={setName} />}
      <Field
        label="Command"
        placeholder={terminal ? "my-agent --message {prompt}" : "my-agent --acp"}
        value={command}
        onChange={setCommand}
      />
      <Segments
        label="Kind"
        value={terminal ? "terminal" : "acp"}
        segments={kinds}
        onChange={(kind) => setTerminal(kind === "terminal")}
      />
      <label className="block space-y-1">
        <span className="block text-small text-soft">
          Variables, as NAME=value on each line. A name alone keeps its value.
        </span>
        <textarea
          spellCheck={false}
          className="block field h-20 resize-none font-mono text-small"
          value={variables}
          onChange={({ target }) => setVariables(target.value)}
        />
      </label>
      <Problem error={change.error} />
    </Dialog>
  );
}
