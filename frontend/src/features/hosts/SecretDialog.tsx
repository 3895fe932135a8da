import { api } from "@/state/connection";
import { refreshHosts, warnIfUndelivered } from "@/state/hosts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { describeValue } from "./hostFacts";
import { useHostSecrets } from "./secrets";

interface SecretDialogProps {
  host: string;
  /** The one that the host lacks. */
  variable?: string;
  onSent: () => void;
  onClose: () => void;
}

/** Asks for consent to send one key or token to one host. */
export function SecretDialog({ host, variable = "", onSent, onClose }: SecretDialogProps) {
  const { data: secrets = [], error } = useHostSecrets(host);
  const [typedName, setName] = useState(variable);
  const [value, setValue] = useState("");
  const name = typedName.trim();
  const known = secrets.find((secret) => secret.name === name && secret.source);
  const offered = variable ? [] : secrets.filter(({ sent }) => !sent);
  const readers = name.startsWith("FORGE_TOKEN_")
    ? "Only Spinney there uses it, and no agent is given it. Anyone who runs that host can read it."
    : "Every agent there can then read it, and so can anyone who runs that host.";
  const send = useMutation({
    mutationFn: async () => {
      warnIfUndelivered(host, await api().sendHostSecret(host, { name, value: value.trim() || undefined }));
      await refreshHosts();
    },
    onSuccess: onSent,
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary" busy={send.isPending}>
        Send to {host}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Send ${variable || "a secret"} to ${host}?`}
      description={`${readers} You can withdraw it in Settings.`}
      actions={actions}
      busy
      onClose={onClose}
      onSubmit={() => send.mutate()}
    >
      <Field required label="Variable" placeholder="GH_TOKEN" value={typedName} onChange={setName} />
      {offered.length > 0 && (
        <div role="group" aria-label="Found on this machine" className="flex flex-wrap gap-1.5">
          {offered.map((secret) => (
            <Button key={secret.name} small icon={KeyRound} onClick={() => setName(secret.name)}>
              {secret.name}
            </Button>
          ))}
        </div>
      )}
      <Field
        type="password"
        required={!known}
        label={known ? "Another value, for this host alone" : "Value, for this host alone"}
        placeholder={known ? "Leave empty to send this machine’s" : "Paste the key or the token"}
        value={value}
        onChange={setValue}
      />
      <p role="status" className="text-small text-soft empty:hidden">
        {known && !value && `Its value: ${describeValue(known).replace(/^./, (first) => first.toLowerCase())}.`}
      </p>
      <Problem error={send.error ?? error} />
    </Dialog>
  );
}
