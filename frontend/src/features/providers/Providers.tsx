import { api } from "@/state/connection";
import { openDialog } from "@/state/dialogs";
import { refreshHarnesses, useProviders } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { Section, SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Provider } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";
import { ProviderDialog } from "./ProviderDialog";
import { describeKey, hostOf } from "./providerFacts";

export function Providers() {
  const { data, error, isPending } = useProviders();
  const add = (
    <Button small look="quiet" icon={Cpu} onClick={() => openDialog({ kind: "local-model" })}>
      Add a local or other server…
    </Button>
  );
  return (
    <Section title="Providers for the built-in harness" action={add}>
      <Problem error={error} />
      {isPending && <Loading label="Loading the providers" />}
      <div className="divide-y card empty:hidden">
        {data?.map((provider) => (
          <ProviderRow key={provider.name} provider={provider} />
        ))}
      </div>
    </Section>
  );
}

function ProviderRow({ provider }: { provider: Provider }) {
  const { name, label, custom, keySource, ready } = provider;
  const stored = keySource === "keyring" || keySource === "file";
  const [confirming, setConfirming] = useState(false);
  const [adjusting, setAdjusting] = useState(false);
  const remove = useMutation({
    mutationFn: async () => {
      await (stored ? api().removeKey(name) : api().removeProvider(name));
      await refreshHarnesses();
    },
    onSettled: () => setConfirming(false),
  });
  // A stored key cannot be read back, so its removal cannot be undone.
  const control = confirming ? (
    <>
      <Button small look="danger" busy={remove.isPending} onClick={() => remove.mutate()}>
        Delete the stored key
      </Button>
      <Button small autoFocus onClick={() => setConfirming(false)}>
        Cancel
      </Button>
    </>
  ) : (
    <>
      <Button small look="quiet" onClick={() => setAdjusting(true)}>
        Adjust…
      </Button>
      {(keySource !== undefined || !ready) && (
        <Button small onClick={() => openDialog({ kind: "paste-key", provider: name })}>
          {stored ? "Replace the key…" : "Paste a key…"}
        </Button>
      )}
      {(stored || custom) && (
        <Button small busy={remove.isPending} onClick={() => (stored ? setConfirming(true) : remove.mutate())}>
          {stored ? "Remove the key" : "Remove from settings"}
        </Button>
      )}
    </>
  );
  return (
    <SettingRow name={label} detail={`${hostOf(provider)} · ${describeKey(provider)}`} control={control}>
      <Problem error={remove.error} />
      {adjusting && <ProviderDialog provider={provider} onClose={() => setAdjusting(false)} />}
    </SettingRow>
  );
}
