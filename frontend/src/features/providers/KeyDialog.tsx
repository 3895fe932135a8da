import { api } from "@/state/connection";
import { closeDialog } from "@/state/dialogs";
import { refreshHarnesses, useProviders } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { ModelDialog } from "./ModelDialog";
import { hostOf, providerOfKey } from "./providerFacts";

/** The key lives only in its field, which goes once it is stored. It is in no state, and no mutation's variables. */
export function KeyDialog({ provider: wanted }: { provider?: string }) {
  const { data: providers = [], error } = useProviders();
  const [chosen, setChosen] = useState(wanted);
  const [recognised, setRecognised] = useState<string>();
  const [filled, setFilled] = useState(false);
  const key = useRef<HTMLInputElement>(null);
  const provider = providers.find(({ name }) => name === (recognised ?? chosen)) ?? providers[0];
  const store = useMutation({
    mutationFn: (name: string) => api().setKey(name, key.current?.value.trim() ?? ""),
    onSuccess: () => void refreshHarnesses(),
  });
  if (store.data) return <ModelDialog answer={store.data} />;

  const onKey = (text: string) => {
    setFilled(text.trim() !== "");
    // A provider of the user's own may be a gateway that takes another's keys.
    if (!providers.find(({ name }) => name === chosen)?.custom) setRecognised(providerOfKey(text));
  };
  return (
    <Dialog
      title="Paste a key"
      description="The built-in harness calls the provider, which bills you directly."
      busy={filled}
      onClose={closeDialog}
      onSubmit={() => provider && filled && !store.isPending && store.mutate(provider.name)}
      actions={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!provider || !filled} busy={store.isPending}>
            {store.isPending ? "Trying the key…" : "Try and store"}
          </Button>
        </>
      }
    >
      <div className="flex items-end gap-2">
        <Field ref={key} label="API key" type="password" className="flex-1" onChange={onKey} />
        <Picker
          outlined
          name="Provider"
          value={provider?.name}
          choices={providers.map((each) => ({ value: each.name, label: each.label, detail: hostOf(each) }))}
          onChange={(name) => {
            setChosen(name);
            setRecognised(undefined);
          }}
        />
      </div>
      {provider && (
        <p className="text-small text-faint">
          It is sent only to {hostOf(provider)}. Once it works, it is stored in your system’s keyring, or where there is
          none, in a file that only you can read.
        </p>
      )}
      <Problem error={error ?? store.error} />
    </Dialog>
  );
}
