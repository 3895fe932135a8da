import { api } from "@/state/connection";
import { closeDialog } from "@/state/dialogs";
import { refreshHarnesses } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import type { AddProvider, Provider } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { ModelDialog } from "./ModelDialog";
import { localServers } from "./providerFacts";

const other = "other";
const servers = [...localServers, { name: other, label: "Other", address: "" }];

const formats: Choice<Provider["api"]>[] = [
  { value: "openai-chat", label: "OpenAI chat", detail: "What most servers and gateways speak." },
  { value: "openai-responses", label: "OpenAI Responses" },
  { value: "anthropic", label: "Anthropic Messages" },
];

/** Nothing is contacted until Connect is pressed. */
export function LocalModelDialog() {
  const [server, setServer] = useState(servers[0]?.name ?? other);
  const [addresses, setAddresses] = useState(Object.fromEntries(servers.map(({ name, address }) => [name, address])));
  const [ownName, setOwnName] = useState("");
  const [format, setFormat] = useState<Provider["api"]>("openai-chat");
  // As in KeyDialog, the key lives only in its field.
  const key = useRef<HTMLInputElement>(null);
  const connect = useMutation({
    mutationFn: (provider: AddProvider) => api().addProvider({ ...provider, key: key.current?.value.trim() }),
    onSuccess: () => void refreshHarnesses(),
  });
  if (connect.data) return <ModelDialog answer={connect.data} />;

  const address = addresses[server] ?? "";
  const baseUrl = address.trim();
  const provider = server === other ? { name: ownName.trim(), api: format, baseUrl } : { name: server, baseUrl };
  const complete = provider.name !== "" && baseUrl !== "";
  return (
    <Dialog
      title="Use a local model"
      description="Start your model server, then connect. Spinney contacts the address only when you do."
      busy={connect.isPending}
      onClose={closeDialog}
      onSubmit={() => complete && !connect.isPending && connect.mutate(provider)}
      actions={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!complete} busy={connect.isPending}>
            {connect.isPending ? "Connecting…" : "Connect"}
          </Button>
        </>
      }
    >
      <Segments
        label="Server"
        value={server}
        segments={servers.map(({ name, label }) => ({ value: name, label }))}
        onChange={(name) => {
          setServer(name);
          if (!connect.isPending) connect.reset();
        }}
      />
      <Field
        label="Address"
        placeholder="http://HOST:PORT/v1"
        value={address}
        onChange={(text) => setAddresses({ ...addresses, [server]: text })}
      />
      {server === other && (
        <div className="flex items-end gap-2">
          <Field label="Name" placeholder="my-server" className="flex-1" value={ownName} onChange={setOwnName} />
          <Field ref={key} label="Key, if it needs one" type="password" className="flex-1" />
          <Picker outlined name="Format" value={format} choices={formats} onChange={setFormat} />
        </div>
      )}
      <Problem error={connect.error} />
    </Dialog>
  );
}
