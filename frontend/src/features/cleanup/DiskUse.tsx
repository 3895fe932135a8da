import { isInTurn } from "@/state/agentFacts";
import { useAgent } from "@/state/agents";
import { discardAgent, restoreAgent, usePendingAction } from "@/state/operations";
import { useDiskUse } from "@/state/queries";
import { href } from "@/state/route";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { formatBytes } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { DiskUse as Use, TrashUse, WorktreeUse } from "@sdk";
import { useState, type ReactNode } from "react";
import { EmptyTrashDialog } from "./EmptyTrashDialog";
import { describeTrash } from "./wording";

const shownAtFirst = 5;

export function DiskUse() {
  const { data, error, isPending } = useDiskUse();
  const [emptying, setEmptying] = useState(false);
  return (
    <Section title="Disk use">
      <Problem error={error} />
      {isPending && <Loading label="Measuring disk use" />}
      {data && (
        <div className="divide-y card">
          <Kinds use={data} />
          <Largest
            title="Largest worktrees"
            rows={data.worktrees.map((use) => (
              <WorktreeRow key={use.agent} use={use} />
            ))}
          />
          <Largest
            title="In the trash"
            rows={data.trash.map((use, index) => (
              <TrashRow key={index} use={use} />
            ))}
            action={
              <Button small onClick={() => setEmptying(true)}>
                Empty the trash…
              </Button>
            }
          />
        </div>
      )}
      {data && emptying && <EmptyTrashDialog trash={data.trash} onClose={() => setEmptying(false)} />}
    </Section>
  );
}

function Kinds({ use }: { use: Use }) {
  const kinds = [
    { name: "Worktrees", bytes: use.worktreeBytes, colour: "bg-accent" },
    { name: "Trash", bytes: use.trashBytes, colour: "bg-needs-you", title: use.trashPath },
    { name: "Saved for undo", bytes: use.journalBytes, colour: "bg-working" },
    {
      name: "Other",
      bytes: use.otherBytes,
      colour: "bg-line-strong",
      title: "The database, outputs, adapters and logs",
    },
  ];
  const total = kinds.reduce((sum, { bytes }) => sum + bytes, 0);
  return (
    <div className="space-y-2.5 px-3.5 py-3">
      <p>
        <strong className="text-[15px] font-semibold">{formatBytes(total)}</strong>{" "}
        <span className="text-soft">in Spinney’s home. Snapshots are in your repositories, and are not counted.</span>
      </p>
      <div aria-hidden className="flex h-2 gap-0.5 overflow-hidden rounded-full">
        {kinds.map(
          ({ name, bytes, colour }) =>
            bytes > 0 && <div key={name} className={`min-w-1 ${colour}`} style={{ flex: bytes }} />,
        )}
      </div>
      <ul aria-label="By kind" className="flex flex-wrap gap-x-5 gap-y-1 text-small">
        {kinds.map(({ name, bytes, colour, title }) => (
          <li key={name} title={title} className="flex items-center gap-1.5">
            <span className={`size-2 rounded-full ${colour}`} />
            {name} <span className="text-faint">{formatBytes(bytes)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Largest({ title, rows, action }: { title: string; rows: ReactNode[]; action?: ReactNode }) {
  const [all, setAll] = useState(false);
  if (rows.length === 0) return null;
  return (
    <div className="px-3.5 py-2.5">
      <div className="flex h-7 items-center justify-between">
        <h3 className="text-small font-semibold text-faint">{title}</h3>
        {action}
      </div>
      <ul aria-label={title}>{all ? rows : rows.slice(0, shownAtFirst)}</ul>
      {!all && rows.length > shownAtFirst && (
        <Button small look="quiet" className="-ml-2" onClick={() => setAll(true)}>
          Show all {rows.length}
        </Button>
      )}
    </div>
  );
}

function Row({ use, note, children }: { use: WorktreeUse; note?: string; children: ReactNode }) {
  return (
    <li className="flex min-h-8 items-center gap-3 py-0.5">
      <div className="min-w-0 flex-1">
        <a
          href={href({ screen: "agent", id: use.agent })}
          className="block w-fit max-w-full truncate underline-offset-2 hover:underline"
        >
          <bdi>{use.title}</bdi>
        </a>
        {note && <p className="text-small text-faint wrap-anywhere">{note}</p>}
      </div>
      <span className="text-small text-soft tabular-nums">{formatBytes(use.bytes)}</span>
      <div className="flex min-w-16 justify-end">{children}</div>
    </li>
  );
}

function WorktreeRow({ use }: { use: WorktreeUse }) {
  const agent = useAgent(use.agent);
  const pending = usePendingAction(use.agent);
  return (
    <Row use={use}>
      {agent?.promotion && <Badge accent>Promoted</Badge>}
      {agent && !agent.promotion && (
        <Button small busy={pending !== undefined || Boolean(agent.discarded)} onClick={() => void discardAgent(agent)}>
          {isInTurn(agent) ? "Stop and discard" : "Discard"}
        </Button>
      )}
    </Row>
  );
}

function TrashRow({ use }: { use: TrashUse }) {
  const agent = useAgent(use.agent);
  const pending = usePendingAction(use.agent);
  return (
    <Row use={use} note={describeTrash(use)}>
      {agent?.discarded && (
        <Button small busy={pending !== undefined} onClick={() => void restoreAgent(agent)}>
          Restore
        </Button>
      )}
    </Row>
  );
}
