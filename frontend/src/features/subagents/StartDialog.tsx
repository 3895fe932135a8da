import { HostPicker } from "@/state/HostPicker";
import { useHostList } from "@/state/moving";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { Warnings } from "@/ui/Warnings";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { close } from "./dialogs";
import { Captioned, ChoiceFields, ProseField, type Choices } from "./fields";
import { startSubagent, useDefinitions } from "./queries";

export function StartDialog({ parent, definition: first = "" }: { parent: Agent; definition?: string }) {
  const { data, error } = useDefinitions({ agent: parent.id });
  const [name, setName] = useState(first);
  const [prompt, setPrompt] = useState("");
  const [host, setHost] = useState("");
  const hosts = useHostList();
  const apart = host !== "" && host !== parent.host;
  // Only what the user changes is sent, so that a definition's model can still fall back.
  const [changed, setChanged] = useState<Choices>({});
  const definition = data?.definitions.find((each) => each.name === name);
  const start = useMutation({
    mutationFn: () =>
      startSubagent(parent.id, {
        prompt,
        definition: name,
        harness: changed.harness === "" && definition?.harness ? parent.harness : changed.harness,
        model: changed.model,
        shared: apart ? undefined : changed.shared,
        host,
        permissions: changed.readOnly ? "read-only" : undefined,
      }),
    onSuccess: close,
  });
  const ready = name !== "" || prompt.trim() !== "";
  const forced =
    parent.permissions === "read-only"
      ? "It is read-only, like its parent."
      : definition?.readOnly
        ? "This definition is read-only, so it is shown the parent’s diff and can change nothing."
        : undefined;
  return (
    <Dialog
      title="Start a subagent"
      description={`It does not see the conversation of “${parent.title}”, which is told of its result.`}
      busy={start.isPending || prompt !== ""}
      onClose={close}
      onSubmit={() => ready && !start.isPending && start.mutate()}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!ready} busy={start.isPending}>
            Start subagent
          </Button>
        </>
      }
    >
      <Captioned caption="Definition">
        <Picker
          outlined
          name="Definition"
          value={name}
          text={name || "No definition"}
          choices={[
            { value: "", label: "No definition", detail: "It has only the task." },
            ...(data?.definitions ?? []).map((each) => ({
              value: each.name,
              label: each.name,
              detail: each.description,
            })),
          ]}
          onChange={(chosen) => {
            setName(chosen);
            setChanged({});
          }}
        />
      </Captioned>
      <ProseField
        autoFocus
        label={name ? "What it should attend to (optional)" : "What it should do"}
        placeholder={definition?.description ?? "Say all that it needs to know."}
        value={prompt}
        onChange={setPrompt}
      />
      {hosts.length > 0 && (
        <Captioned caption="Host">
          <HostPicker value={host} usual={{ host: parent.host, label: "The parent’s host" }} onChange={setHost} />
        </Captioned>
      )}
      <ChoiceFields
        apart={apart}
        value={{ ...definition, ...changed }}
        inherited={parent.harness}
        forced={forced}
        onChange={(change) => setChanged({ ...changed, ...change })}
      />
      <Warnings warnings={data?.warnings} />
      <Problem error={start.error ?? error} />
    </Dialog>
  );
}
