import { api } from "@/state/connection";
import { closeHostDialog, showHostDialog, useHost, type Errand } from "@/state/hosts";
import { useHarnesses, useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Message } from "@/ui/Message";
import { Output } from "@/ui/Output";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { LevelIcon } from "@/ui/StatusIcon";
import type { HostCheck, HostFinding, HostRemedy } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleDashed, Download, KeyRound, LogIn, RefreshCw, SquareTerminal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { SecretDialog } from "./SecretDialog";
import { TerminalDialog } from "./TerminalDialog";

const remedyLooks = {
  install: { icon: Download, label: () => "Install it there" },
  login: { icon: LogIn, label: () => "Log in there" },
  secret: { icon: KeyRound, label: ({ secret = "" }: HostRemedy) => `Send ${secret}…` },
  terminal: { icon: SquareTerminal, label: () => "Open a shell there" },
};

/** Says what a host lacks for a harness, with buttons that mend it. It tests again after each. */
export function CheckDialog({ name, errand }: { name: string; errand?: Errand }) {
  const host = useHost(name);
  const [chosen, choose] = useState(errand?.harness);
  const [remedy, setRemedy] = useState<HostRemedy>();
  const check = useQuery({
    queryKey: ["host-check", name, chosen],
    queryFn: ({ signal }) => api().checkHost(name, { harness: chosen }, signal),
    gcTime: 0,
  });
  const install = useMutation({
    mutationFn: (harness: string) => api().installOnHost(name, harness),
    onSuccess: () => check.refetch(),
  });
  const again = () => {
    setRemedy(undefined);
    install.reset();
    void check.refetch();
  };
  if (remedy?.kind === "secret")
    return <SecretDialog host={name} variable={remedy.secret} onSent={again} onClose={() => setRemedy(undefined)} />;
  if (remedy) return <TerminalDialog host={name} login={remedy.harness} onClose={again} />;

  const working = check.isFetching || install.isPending;
  const result = check.error ? undefined : check.data;
  const ready = !working && result?.ok === true;
  const mend = (remedy: HostRemedy) =>
    remedy.kind === "install" ? install.mutate(remedy.harness ?? "") : setRemedy(remedy);
  const goOn = () => {
    closeHostDialog();
    errand?.onReady?.(name);
  };
  const actions = (
    <>
      <div className="mr-auto">
        <HarnessPicker value={chosen} onChange={errand?.harness ? undefined : choose} />
      </div>
      {result && !result.reached && (
        <Button onClick={() => showHostDialog({ kind: "edit", host: name, errand })}>Change the host…</Button>
      )}
      <Button icon={RefreshCw} busy={working} onClick={again}>
        Test again
      </Button>
      <Button
        look={ready ? "primary" : "plain"}
        disabled={errand?.onReady && !ready}
        onClick={errand?.onReady ? goOn : closeHostDialog}
      >
        {errand?.onReady ? "Continue" : ready ? "Done" : "Close"}
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      busy
      title={`Test of ${name}`}
      description="What an agent needs there, before any work is sent."
      actions={actions}
      onClose={closeHostDialog}
    >
      <p role="status" className="flex gap-2 font-medium empty:hidden">
        {working ? <Progress activity={host?.activity} /> : result && <Verdict check={result} />}
      </p>
      <Problem error={check.error ?? install.error} />
      {result && (
        <ul aria-label="Findings" aria-busy={working} className="divide-y card">
          {result.findings.map((finding, index) => (
            <FindingRow key={index} finding={finding}>
              {finding.remedies?.map((remedy) => (
                <Button
                  key={remedy.kind}
                  small
                  icon={remedyLooks[remedy.kind].icon}
                  busy={working}
                  onClick={() => mend(remedy)}
                >
                  {remedyLooks[remedy.kind].label(remedy)}
                </Button>
              ))}
            </FindingRow>
          ))}
        </ul>
      )}
    </Dialog>
  );
}

function Progress({ activity = "Testing" }: { activity?: string }) {
  return (
    <>
      <CircleDashed className="mt-[3px] text-working" />
      {activity.replace(/\.$/, "")}…
    </>
  );
}

function Verdict({ check: { host, ok, reached, findings } }: { check: HostCheck }) {
  const missing = findings.filter(({ level }) => level === "error").length;
  const lacks = `${host} lacks ${missing === 1 ? "one thing" : `${missing} things`}.`;
  return (
    <>
      <LevelIcon level={ok ? "done" : "error"} className="mt-[3px]" />
      {ok ? `${host} is ready.` : reached ? lacks : `${host} could not be set up.`}
    </>
  );
}

function FindingRow({ finding, children }: { finding: HostFinding; children: ReactNode }) {
  const { name, level, detail, fix, output, remedies = [] } = finding;
  // A button says the same as the command that the fix names, unless it only opens a shell.
  const advise = remedies.every(({ kind }) => kind === "terminal");
  return (
    <li aria-label={name} className="flex gap-2 px-3.5 py-2.5">
      <LevelIcon level={level === "info" && remedies.length === 0 ? "done" : level} className="mt-[3px]" />
      <span className="w-28 flex-none font-medium">{name}</span>
      <div className="flex min-w-0 flex-1 flex-col gap-2">
        <p className={clsx("whitespace-pre-wrap", level === "info" && "text-soft")}>
          <Message text={detail} />
        </p>
        {fix && advise && (
          <p className="text-soft">
            <Message text={fix} />
          </p>
        )}
        {output && <Output label="Output" text={output} />}
        <div className="flex flex-wrap gap-1.5 empty:hidden">{children}</div>
      </div>
    </li>
  );
}

/** Without onChange, the harness is that of the agent which waits, and is only named. */
function HarnessPicker({ value, onChange }: { value?: string; onChange?: (harness: string) => void }) {
  const usual = useSettings().data?.defaultHarness;
  const harnesses = useHarnesses().data?.filter(({ scripted }) => !scripted) ?? [];
  const choices = harnesses.map(({ name, label }) => ({ value: name, label }));
  const chosen = value ?? usual;
  const text = `For ${choices.find((choice) => choice.value === chosen)?.label ?? chosen ?? "the default harness"}`;
  if (!onChange) return <p className="py-[5px] text-soft">{text}</p>;
  return <Picker outlined name="Harness" text={text} value={chosen} choices={choices} onChange={onChange} />;
}
