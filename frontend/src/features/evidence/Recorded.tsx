import { showPanel } from "@/state/panels";
import { href } from "@/state/route";
import { Button } from "@/ui/Button";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { Badge, FilePath, LineCounts } from "@/ui/labels";
import { rootName } from "@/ui/roots";
import type { Agent, CommandRun, Dependant, Evidence } from "@sdk";
import clsx from "clsx";
import { Ban, ChevronRight, CircleCheck, CircleDashed, CircleHelp, CircleX } from "lucide-react";
import { useState, type ReactNode } from "react";

/** What Spinney saw for itself. */
export function Recorded({ agent, evidence }: { agent: Agent; evidence: Evidence }) {
  const { filesChanged, filesRead, commands, checks, dependants, gaps } = evidence;
  const sum = (part: "added" | "removed") => filesChanged.reduce((total, file) => total + file[part], 0);
  const failed = commands.filter(({ outcome }) => outcome === "failed").length;
  const passed = checks.filter((check) => check.passed).length;
  return (
    <>
      <div className="divide-y overflow-hidden card">
        <Entries
          open
          title="Files changed"
          entries={filesChanged}
          aside={<LineCounts added={sum("added")} removed={sum("removed")} />}
          draw={(file) => (
            <>
              <FileStatusIcon status={file.status} />
              <FileName agent={agent} {...file} tab="changes" />
              <span className="flex-1" />
              {file.binary ? <Remark>binary</Remark> : <LineCounts added={file.added} removed={file.removed} />}
            </>
          )}
        />
        <Entries
          open
          latest
          title="Commands"
          entries={commands}
          aside={failed > 0 && <span className="text-small text-failed">{failed} failed</span>}
          draw={(run) => <Command run={run} />}
        />
        <Entries
          title="Files read"
          entries={filesRead}
          draw={(file) => <FileName agent={agent} {...file} tab="files" />}
        />
        <div role="group" aria-label="Checks passed" className="flex items-center gap-2 py-2 pr-3 pl-[34px]">
          <span className="flex-1 font-medium">Checks</span>
          <Remark>{checks.length > 0 ? `${passed} of ${checks.length} pass on these files` : "None run"}</Remark>
        </div>
        {(agent.subagent?.step ?? dependants.length > 0) && (
          <Entries open title="Dependants" entries={dependants} draw={(step) => <Step step={step} />} />
        )}
      </div>
      {gaps.length > 0 && (
        <ul aria-label="Not in the record" className="space-y-1 px-0.5 text-small text-faint wrap-anywhere">
          {gaps.map((gap) => (
            <li key={gap}>{gap}</li>
          ))}
        </ul>
      )}
    </>
  );
}

function Remark({ children }: { children: ReactNode }) {
  return <span className="flex-none text-small text-faint">{children}</span>;
}

const fewEntries = 8;

interface EntriesProps<T> {
  title: string;
  entries: T[];
  draw: (entry: T) => ReactNode;
  aside?: ReactNode;
  open?: boolean;
  /** Of a long list, it shows the end and not the start. */
  latest?: boolean;
}

function Entries<T>({ title, entries, draw, aside, open: openAtFirst = false, latest }: EntriesProps<T>) {
  const [open, setOpen] = useState(openAtFirst);
  const [whole, setWhole] = useState(false);
  if (entries.length === 0) {
    return (
      <div role="group" aria-label={title} className="flex items-center gap-2 py-2 pr-3 pl-[34px]">
        <span className="flex-1 font-medium">{title}</span>
        <Remark>None</Remark>
      </div>
    );
  }
  const few = latest ? entries.slice(-fewEntries) : entries.slice(0, fewEntries);
  return (
    <div role="group" aria-label={title}>
      <button
        type="button"
        aria-expanded={open}
        className="flex w-full items-center gap-2 px-3 py-2 -outline-offset-2 hover:bg-hover"
        onClick={() => setOpen(!open)}
      >
        <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
        <span className="font-medium">{title}</span>
        <span className="flex-1 text-left text-faint">{entries.length}</span>
        {aside}
      </button>
      {open && (
        <div className="pr-3 pb-2 pl-[34px]">
          <ul>
            {(whole ? entries : few).map((entry, index) => (
              <li key={index} className="flex min-h-6 items-center gap-2">
                {draw(entry)}
              </li>
            ))}
          </ul>
          {few.length < entries.length && (
            <Button small look="quiet" className="-ml-2" onClick={() => setWhole(!whole)}>
              {whole ? "Show fewer" : `Show ${entries.length - few.length} ${latest ? "earlier" : "more"}`}
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

interface FileNameProps {
  agent: Agent;
  root?: string;
  path: string;
  tab: "changes" | "files";
}

function FileName({ agent, root, path, tab }: FileNameProps) {
  if (!root) return <FilePath path={path} />;
  return (
    <>
      {agent.checkouts.length > 1 && <Badge>{rootName(root, agent.checkouts)}</Badge>}
      <button
        type="button"
        disabled={agent.discarded !== undefined}
        className="flex h-6 min-w-0 items-center enabled:hover:underline"
        onClick={() => showPanel(agent.id, tab, { root, path })}
      >
        <FilePath path={path} />
      </button>
    </>
  );
}

const outcomes = {
  running: { words: "running", Icon: CircleDashed, colour: "text-working" },
  succeeded: { words: "succeeded", Icon: CircleCheck, colour: "text-done" },
  failed: { words: "failed", Icon: CircleX, colour: "text-failed" },
  not_run: { words: "not run", Icon: Ban, colour: "text-faint" },
  unknown: { words: "outcome unknown", Icon: CircleHelp, colour: "text-faint" },
};

function Command({ run: { command, dir, outcome, exitCode } }: { run: CommandRun }) {
  const { words, Icon, colour } = outcomes[outcome];
  return (
    <div className="flex min-w-0 flex-1 gap-2 py-[3px]">
      <Icon className={clsx("mt-0.5", colour)} />
      <code
        title={dir ? `In ${dir}: ${command}` : command}
        className="line-clamp-3 min-w-0 flex-1 text-small whitespace-pre-wrap wrap-anywhere"
      >
        {command}
      </code>
      <Remark>{exitCode === undefined ? words : `exit ${exitCode}`}</Remark>
    </div>
  );
}

function Step({ step: { title, state, agent, direct } }: { step: Dependant }) {
  return (
    <>
      {agent ? (
        <a dir="auto" href={href({ screen: "agent", id: agent })} className="truncate hover:underline">
          {title}
        </a>
      ) : (
        <bdi className="truncate">{title}</bdi>
      )}
      {!direct && <Remark>through another step</Remark>}
      <span className="flex-1" />
      <Remark>{state}</Remark>
    </>
  );
}
