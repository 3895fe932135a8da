import { useWorkspaces } from "@/state/workspaces";
import { Button, onSingleClick } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { Badge } from "@/ui/labels";
import { Section } from "@/ui/Page";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { showToast, toastOnFailure } from "@/ui/toasts";
import { Warnings } from "@/ui/Warnings";
import type { Definition } from "@sdk";
import { Plus } from "lucide-react";
import { useState } from "react";
import { open } from "./dialogs";
import { describeOrigin, specOf } from "./facts";
import { removeDefinition, saveDefinition, useDefinitions } from "./queries";

async function remove(name: string): Promise<void> {
  const removed = await removeDefinition(name);
  const saveAgain = () => saveDefinition({ ...specOf(removed), replace: true });
  showToast({
    level: "done",
    title: removed.replaces ? `Put ${name} back as it came` : `Removed ${name}`,
    action: { label: "Undo", run: () => toastOnFailure("Could not save the definition again", saveAgain()) },
  });
}

/** The kinds of subagent that can be started by name. */
export function Definitions() {
  const [workspace, setWorkspace] = useState("");
  const { data, error } = useDefinitions({ workspace });
  const places = [
    { value: "", label: "In every workspace" },
    ...useWorkspaces().map(({ id, name }) => ({ value: id, label: `In ${name}` })),
  ];
  const actions = (
    <div className="flex gap-1.5">
      <Picker outlined name="Show those" value={workspace} choices={places} onChange={setWorkspace} />
      <Button icon={Plus} onClick={() => open({ kind: "definition", spec: { name: "", prompt: "" }, workspace })}>
        New definition…
      </Button>
    </div>
  );
  return (
    <Section title="Subagent definitions" action={actions}>
      <Problem error={error} />
      <Warnings warnings={data?.warnings} />
      {!data && !error && <Loading label="Loading the definitions" />}
      {data && (
        <ul className="divide-y card">
          {data.definitions.map((definition) => (
            <DefinitionRow key={definition.name} definition={definition} />
          ))}
        </ul>
      )}
      <p className="text-small text-faint">
        Files in <code>.cursor/agents</code> and <code>.claude/agents</code>, in a repository or in your home folder,
        are read too. Edit those where they are.
      </p>
    </Section>
  );
}

function DefinitionRow({ definition }: { definition: Definition }) {
  const { name, description, scope, readOnly, replaces, harness, model } = definition;
  const removal = replaces ? "Reset" : "Remove";
  return (
    <li className="flex items-center gap-1.5 px-3.5 py-2.5">
      <div className="mr-4 min-w-0 flex-1 wrap-anywhere">
        <p className="flex flex-wrap items-center gap-x-1.5 font-medium">
          {name}
          {readOnly && <Badge>Read only</Badge>}
          {(harness ?? model) && <Badge>{[harness, model].filter(Boolean).join(" · ")}</Badge>}
        </p>
        <p className="line-clamp-2 text-small text-soft">{description}</p>
        <p className="text-small text-faint">{describeOrigin(definition)}</p>
      </div>
      {scope === "saved" && (
        <Button
          small
          look="quiet"
          aria-label={`${removal} ${name}`}
          onClick={onSingleClick(() => toastOnFailure("Could not remove the definition", remove(name)))}
        >
          {removal}
        </Button>
      )}
      {(scope === "saved" || scope === "shipped") && (
        <Button
          small
          aria-label={`Edit ${name}`}
          onClick={() => open({ kind: "definition", spec: definition, editing: true })}
        >
          Edit
        </Button>
      )}
    </li>
  );
}
