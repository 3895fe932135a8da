import { api } from "@/state/connection";
import { closeHostDialog, refreshHosts, showHostDialog, useHosts, type Errand } from "@/state/hosts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import type { Host } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Cloud, Server } from "lucide-react";
import { useState } from "react";
import { formOf, specOf, suggestName, type HostForm } from "./hostForm";

const kinds: Segment<HostForm["kind"]>[] = [
  { value: "ssh", label: "A machine, over SSH", Icon: Server },
  { value: "kubernetes", label: "A Kubernetes cluster", Icon: Cloud },
];

const pitches: Record<HostForm["kind"], string> = {
  ssh: "Any VM that you can reach with ssh will do.",
  kubernetes: "Each gets a pod and a volume, through your own kubectl.",
};

interface HostDialogProps {
  /** Undefined for a new one. */
  host?: Host;
  /** It is to be the default cloud. */
  cloud?: boolean;
  errand?: Errand;
}

/** Adds a host or changes one, and goes on to its test. */
export function HostDialog({ host, cloud, errand }: HostDialogProps) {
  const taken = useHosts().data?.hosts.map(({ name }) => name) ?? [];
  const [form, setForm] = useState(formOf(host?.spec));
  const [typedName, setName] = useState("");
  const suggested = suggestName(form, taken);
  const save = useMutation({
    mutationFn: async () => {
      const [name, spec] = [typedName.trim() || suggested, specOf(form, host?.spec.kubernetes)];
      if (!host && taken.includes(name))
        throw new Error(`You already have a host named “${name}”. Choose another name.`);
      const saved = await (host
        ? api().updateHost(host.name, { spec })
        : api().addHost({ name, spec, defaultCloud: cloud }));
      await refreshHosts();
      return saved;
    },
    onSuccess: ({ name }) => showHostDialog({ kind: "check", host: name, errand }),
  });
  const change = (fields: Partial<HostForm>) => setForm({ ...form, ...fields });
  const changeKind = (kind: HostForm["kind"]) => {
    save.reset();
    change({ kind });
  };
  const name = !host && <Field label="Name" placeholder={suggested} value={typedName} onChange={setName} />;
  const actions = (
    <>
      <Button onClick={closeHostDialog}>Cancel</Button>
      <Button type="submit" look="primary" busy={save.isPending}>
        {host ? "Save and test" : "Add and test"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={host ? `Change ${host.name}` : cloud ? "Set up your cloud" : "Add a host"}
      description={
        host
          ? "Its agents and its secrets stay with it, so give it only a new way to the same place."
          : `Agents there keep working while this machine is closed. ${pitches[form.kind]}`
      }
      actions={actions}
      busy
      onClose={closeHostDialog}
      onSubmit={() => save.mutate()}
    >
      {!host && <Segments label="Kind" value={form.kind} segments={kinds} onChange={changeKind} />}
      <Problem error={save.error} />
      {form.kind === "ssh" ? (
        <>
          <Field
            required
            autoFocus
            label="Address, or your whole ssh command"
            placeholder="me@box.example.org"
            value={form.address}
            onChange={(address) => change({ address })}
          />
          <div className="grid auto-cols-fr grid-flow-col gap-3">
            {name}
            <Field
              label="Spinney’s folder there"
              placeholder="~/.spinney"
              value={form.home}
              onChange={(home) => change({ home })}
            />
          </div>
          <p className="text-small text-faint">
            It needs only git and a shell. Spinney uses your own ssh, with your config and keys, and copies itself to
            that folder. No key or token is sent until you say so.
          </p>
        </>
      ) : (
        <>
          {name}
          <ClusterFields form={form} change={change} />
        </>
      )}
    </Dialog>
  );
}

type TextKey = { [Key in keyof HostForm]: string extends HostForm[Key] ? Key : never }[keyof HostForm];

function ClusterFields({ form, change }: { form: HostForm; change: (fields: Partial<HostForm>) => void }) {
  const field = (key: TextKey, label: string, placeholder: string, className = "col-span-2") => (
    <Field {...{ label, placeholder, className }} value={form[key]} onChange={(text) => change({ [key]: text })} />
  );
  return (
    <>
      <div className="grid grid-cols-6 gap-3">
        {field("context", "Context", "kubectl’s current one", "col-span-3")}
        {field("namespace", "Namespace", "The context’s", "col-span-3")}
        {field("image", "Image, with git and a shell", "node:22-bookworm", "col-span-6")}
        {field("cpu", "CPU request", "Default")}
        {field("memory", "Memory limit", "Default")}
        {field("storage", "Volume size", "10Gi")}
        {field("storageClass", "Storage class", "The cluster’s")}
        {field("runtimeClassName", "Runtime class", "The cluster’s")}
        {field("idleMinutes", "Sleep after, in minutes", "10")}
      </div>
      <LabelledCheckbox
        label="Limit what the pods can reach"
        detail="A NetworkPolicy, which holds only if the cluster enforces those."
        checked={form.limitEgress}
        onChange={(limitEgress) => change({ limitEgress })}
      />
      {form.limitEgress && field("egress", "Address ranges, besides DNS", "203.0.113.0/24, 198.51.100.7/32", "")}
    </>
  );
}
