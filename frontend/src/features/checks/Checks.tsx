import { isInTurn } from "@/state/agentFacts";
import { checksLine, hasFailed, verdictOf } from "@/state/checks";
import { api } from "@/state/connection";
import { usePanelRequest, type PaneProps } from "@/state/panels";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { Problem } from "@/ui/Problem";
import { rootName } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent, Check, CheckCommand, ProjectChecks } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Play, Square, Wrench } from "lucide-react";
import { useRef, useState } from "react";
import { canRunChecks, fixChecks, refreshChecks, runChecks, stopChecks, useCheckDefinitions } from "./actions";
import { CheckRow } from "./CheckRow";
import { EditChecksDialog } from "./EditChecksDialog";
import { NoChecks } from "./NoChecks";
import { Proposal } from "./Proposal";
import { rowsOf } from "./rows";

export function Checks({ agent, shown }: PaneProps) {
  const { data, error, refetch } = useCheckDefinitions(agent, shown);
  const action = useMutation({ mutationFn: (act: () => Promise<unknown>) => act() });
  const [editing, setEditing] = useState<ProjectChecks>();
  const section = useRef<HTMLElement>(null);
  const focus = () => section.current?.focus();
  usePanelRequest(agent.id, "checks", focus);

  const projects = data?.projects ?? [];
  const rows = data ? rowsOf(projects, agent.checks) : (agent.checks ?? []);
  const nameOf = (root: string) => (projects.length > 1 ? rootName(root, agent.checkouts) : undefined);
  const mayRun = canRunChecks(agent) && verdictOf(rows) !== "pending" && !action.isPending;
  const save = async (root: string, checks: CheckCommand[]) => {
    await api().saveChecks(agent.workspace, { root, checks });
    await refreshChecks();
    focus();
    if (checks.length > 0 && canRunChecks(agent)) action.mutate(() => api().runChecks(agent.id));
  };

  return (
    <section ref={section} aria-label="Checks" tabIndex={-1} className="space-y-2.5 p-4 outline-none">
      <Header agent={agent} rows={rows} busy={action.isPending} act={action.mutate} onLeave={focus} />
      <Problem error={action.error} />
      <Problem error={error} onRetry={() => void refetch()} />
      <Warnings warnings={projects.flatMap(({ warnings = [] }) => warnings)} />
      {!data && !error && rows.length === 0 && <Loading label="Loading the checks" />}
      {rows.length > 0 && (
        <ul aria-label="Results" className="divide-y card">
          {rows.map((check) => (
            <CheckRow
              key={`${check.root}\n${check.name}`}
              agentId={agent.id}
              check={check}
              rootName={nameOf(check.root)}
              shown={shown}
              onRun={
                mayRun
                  ? () => {
                      focus();
                      action.mutate(() => runChecks(agent, [check.name]));
                    }
                  : undefined
              }
            />
          ))}
        </ul>
      )}
      {projects.map((project) =>
        project.proposed ? (
          <Proposal key={project.root} workspace={agent.workspace} project={project} onApproved={focus} />
        ) : project.approved.length > 0 ? (
          <Origin key={project.root} project={project} name={nameOf(project.root)} onEdit={() => setEditing(project)} />
        ) : (
          !project.warnings && (
            <NoChecks
              key={project.root}
              project={project}
              rootName={nameOf(project.root)}
              save={(checks) => save(project.root, checks)}
              onEdit={() => setEditing(project)}
            />
          )
        ),
      )}
      {data?.sandbox.missing && rows.length > 0 && (
        <Warnings warnings={[`Checks run with all your rights. ${data.sandbox.detail}`]} />
      )}
      {editing && (
        <EditChecksDialog
          project={editing}
          rootName={rootName(editing.root, agent.checkouts)}
          save={(checks) => save(editing.root, checks)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </section>
  );
}

interface HeaderProps {
  agent: Agent;
  rows: Check[];
  busy: boolean;
  act: (action: () => Promise<unknown>) => void;
  /** Takes the focus from a button that is about to go. */
  onLeave: () => void;
}

function summarise(rows: Check[]): string | undefined {
  const words = { stale: "The files have changed since", passed: "All pass", stopped: "Not all have run" };
  const verdict = verdictOf(rows);
  if (verdict === "pending")
    return rows.some(({ state }) => state === "running") ? "Running" : "Waiting for a free place";
  if (verdict === "stopped" && rows.every(({ id }) => !id)) return "Not run on these files yet";
  return verdict === "stale" || verdict === "passed" || verdict === "stopped" ? words[verdict] : checksLine(rows);
}

function Header({ agent, rows, busy, act, onLeave }: HeaderProps) {
  const pending = verdictOf(rows) === "pending";
  const fix = () => {
    onLeave();
    act(() => fixChecks(agent));
  };
  return (
    <div className="flex min-h-6 flex-wrap items-center gap-x-2 gap-y-1.5">
      <h2 className="font-semibold">Checks</h2>
      <p role="status" className="min-w-24 flex-1 truncate text-soft">
        {summarise(rows)}
      </p>
      <div className="ml-auto flex gap-1.5">
        {rows.length > 0 && canRunChecks(agent) && (
          <Button
            small
            icon={pending ? Square : Play}
            busy={busy}
            onClick={() => act(() => (pending ? stopChecks(agent) : runChecks(agent)))}
          >
            {pending ? "Stop" : "Run checks"}
          </Button>
        )}
        {rows.some((check) => hasFailed(check) && !check.stale) && canRunChecks(agent) && !isInTurn(agent) && (
          <Button small look="primary" icon={Wrench} busy={busy} onClick={fix}>
            Fix with agent
          </Button>
        )}
      </div>
    </div>
  );
}

/** Where a project's checks come from. */
function Origin({ project, name, onEdit }: { project: ProjectChecks; name?: string; onEdit: () => void }) {
  const subject = name ? `The checks of ${name}` : "These";
  return (
    <p className="flex min-h-6 items-center gap-1 text-small text-faint">
      {project.source ? (
        <span title={project.source}>
          {subject} are from <code>.spinney/project.json</code> in your main checkout, as you approved it.
        </span>
      ) : (
        <>
          {subject} are saved in Spinney.
          <Button small look="quiet" aria-label={name && `Edit the checks of ${name}`} onClick={onEdit}>
            Edit…
          </Button>
        </>
      )}
    </p>
  );
}
