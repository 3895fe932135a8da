import { api } from "@/state/connection";
import { forgeName, refreshForges, useForges } from "@/state/forges";
import { Link, webUrl } from "@/state/Link";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import type { Forge } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useRef, useState } from "react";
import { kindLabels, tokenAdvice } from "./forgeFacts";

type Kind = Forge["kind"] | "detect";

const kinds: Segment<Kind>[] = [
  { value: "detect", label: "Find out" },
  { value: "github", label: "GitHub Enterprise" },
  { value: "gitea", label: kindLabels.gitea },
];

interface SignInDialogProps {
  /** Absent for a forge that is to be added. */
  url?: string;
  onDone: () => void;
  onClose: () => void;
}

/** The token lives only in its field. It is in no state, and no mutation's variables. */
export function SignInDialog({ url, onDone, onClose }: SignInDialogProps) {
  const [typed, setTyped] = useState("");
  const [chosen, choose] = useState<Kind>("detect");
  const [sshHost, setSshHost] = useState("");
  const [filled, setFilled] = useState(false);
  const token = useRef<HTMLInputElement>(null);
  const address = url ?? typed.trim().replace(/\/+$/, "");
  const site = address.includes("://") ? address : `https://${address}`;
  const known = useForges().data?.find((forge) => forge.url === site);
  const kind = chosen === "detect" ? undefined : chosen;
  const save = useMutation({
    mutationFn: async () => {
      await api().saveForge({ url: address, kind, sshHost: sshHost.trim(), token: token.current?.value });
      await refreshForges();
    },
    onSuccess: onDone,
  });
  const onAddress = (text: string) => {
    setTyped(text);
    if (save.isError) save.reset(); // it was about the last address
  };
  const ready = url ? filled : address !== "";
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary" disabled={!ready} busy={save.isPending}>
        {url || filled ? "Sign in" : "Add"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={url ? `Sign in to ${forgeName(url)}` : "Add a forge"}
      description="Spinney pushes, opens pull requests and replies as you. No agent is given the token."
      actions={actions}
      busy={filled || typed !== ""}
      onClose={onClose}
      onSubmit={() => ready && !save.isPending && save.mutate()}
    >
      {!url && (
        <>
          <Field label="Address" placeholder="https://git.example.com" value={typed} onChange={onAddress} />
          <Segments label="Kind" value={chosen} segments={kinds} onChange={choose} />
          <Field
            label="SSH host, if its remotes name another machine"
            placeholder="Optional"
            value={sshHost}
            onChange={setSshHost}
          />
        </>
      )}
      <Field ref={token} label="Token" type="password" onChange={(text) => setFilled(text.trim() !== "")} />
      <Advice kind={kind ?? known?.kind} site={address && site} />
      <p className="text-small text-faint">
        It is sent only to this forge. Once it works, it is stored in your system’s keyring, or where there is none, in
        a file that only you can read.
      </p>
      <Problem error={save.error} />
    </Dialog>
  );
}

function Advice({ kind, site }: { kind?: Forge["kind"]; site: string }) {
  if (!kind) return null;
  const { scopes, page } = tokenAdvice(kind, site);
  const href = site && webUrl(page);
  return (
    <div className="space-y-1.5 rounded-lg border bg-inset px-3 py-2.5 text-small text-soft">
      <div className="flex items-center justify-between gap-3">
        <p>It needs these scopes:</p>
        {href && (
          <Link href={href} className="flex flex-none items-center gap-1 text-accent hover:underline">
            Make a token <ExternalLink className="size-3" />
          </Link>
        )}
      </div>
      <ul aria-label="Scopes" className="flex flex-wrap gap-1.5">
        {scopes.map((scope) => (
          <li key={scope} className="rounded border px-1 font-mono text-ink">
            {scope}
          </li>
        ))}
      </ul>
      {kind === "github" && (
        <p>
          Or run <code>gh auth login</code> in a terminal, and Spinney uses that token.
        </p>
      )}
    </div>
  );
}
