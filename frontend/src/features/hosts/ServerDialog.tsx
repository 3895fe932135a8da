import { api } from "@/state/connection";
import { refreshHosts } from "@/state/hosts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { splitLines, splitWords } from "@/ui/fieldText";
import { Problem } from "@/ui/Problem";
import type { Host } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

/** A line is never quoted back, since it may be a pasted key. */
function readPairs(text: string, separator: string, form: string): Record<string, string> {
  const pairs = splitLines(text).map((line, index): [string, string] => {
    const at = line.indexOf(separator);
    if (at < 1) throw new Error(`Write line ${index + 1} as ${form}.`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return Object.fromEntries(pairs);
}

export function ServerDialog({ host, onClose }: { host: Host; onClose: () => void }) {
  const [typedName, setName] = useState("");
  const [target, setTarget] = useState("");
  const [pairs, setPairs] = useState("");
  const [name, isAddress] = [typedName.trim(), /^\s*https?:\/\//i.test(target)];
  const form = isAddress ? "Name: value" : "NAME=value";
  const save = useMutation({
    mutationFn: async () => {
      const server = isAddress
        ? { url: target.trim(), headers: readPairs(pairs, ":", form) }
        : { command: splitWords(target), env: readPairs(pairs, "=", form) };
      await api().saveHostServer(host.name, { name, ...server });
      await refreshHosts();
    },
    onSuccess: onClose,
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary" busy={save.isPending}>
        {host.mcpServers.includes(name) ? `Replace ${name}` : "Add"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Add an MCP server to ${host.name}`}
      description="Every agent there gets it from its next turn. It is started, or reached, from that host."
      actions={actions}
      busy
      onClose={onClose}
      onSubmit={() => save.mutate()}
    >
      <Field required label="Name" placeholder="docs" value={typedName} onChange={setName} />
      <Field required label="Command or URL" placeholder="npx -y docs-server" value={target} onChange={setTarget} />
      <label className="block space-y-1">
        <span className="block text-small text-soft">
          {isAddress ? "Headers" : "Variables"}, as {form} on each line
        </span>
        <textarea
          spellCheck={false}
          className="block field h-20 resize-none font-mono text-small"
          value={pairs}
          onChange={({ target }) => setPairs(target.value)}
        />
      </label>
      <p className="text-small text-faint">
        This is saved in your settings. For a key, write <code>{"${NAME}"}</code> and send the host that secret.
      </p>
      <Problem error={save.error} />
    </Dialog>
  );
}
