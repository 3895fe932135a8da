import { useWorkspace } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import type { DefinitionSpec } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { close, type Defining } from "./dialogs";
import { specOf } from "./facts";
import { ChoiceFields, ProseField } from "./fields";
import { saveDefinition } from "./queries";

export function DefinitionDialog({ spec: first, editing, workspace: workspaceId = "" }: Defining) {
  const [spec, setSpec] = useState(first);
  const [inRepository, setInRepository] = useState(false);
  const workspace = useWorkspace(workspaceId);
  const save = useMutation({
    mutationFn: () =>
      saveDefinition({ ...specOf(spec), replace: editing, workspace: inRepository ? workspaceId : undefined }),
    onSuccess: ({ name, source = "" }) => {
      close();
      showToast({ level: "done", title: `Saved ${name}`, lines: [source] });
    },
  });
  const change = (fields: Partial<DefinitionSpec>) => {
    setSpec({ ...spec, ...fields });
    if (save.isError) save.reset();
  };
  const ready = spec.name.trim() !== "" && spec.prompt.trim() !== "";
  return (
    <Dialog
      wide
      title={editing ? `Edit ${first.name}` : "Save a definition"}
      description="You and any agent can start a subagent from it, on any harness."
      busy={save.isPending || spec !== first}
      onClose={close}
      onSubmit={() => ready && !save.isPending && save.mutate()}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!ready} busy={save.isPending}>
            Save
          </Button>
        </>
      }
    >
      <Problem error={save.error} />
      <div className="flex gap-2">
        {!editing && (
          <Field
            label="Name"
            placeholder="api-reviewer"
            className="w-56 flex-none"
            value={spec.name}
            onChange={(name) => change({ name })}
          />
        )}
        <Field
          label="When to use it"
          placeholder="Agents choose by this"
          className="flex-1"
          value={spec.description ?? ""}
          onChange={(description) => change({ description })}
        />
      </div>
      <ProseField
        label="Instructions"
        placeholder="What this kind of subagent does, whatever its task."
        autoFocus={editing}
        value={spec.prompt}
        onChange={(prompt) => change({ prompt })}
      />
      <ChoiceFields value={spec} onChange={change} />
      {workspace && !editing && (
        <LabelledCheckbox
          label={`Keep it in ${workspace.name}`}
          detail="As a new file in .cursor/agents, to commit. Otherwise it is yours, in every workspace."
          checked={inRepository}
          onChange={setInRepository}
        />
      )}
    </Dialog>
  );
}
