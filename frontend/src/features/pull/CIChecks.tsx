import { api } from "@/state/connection";
import { ForgeProblem } from "@/state/ForgeProblem";
import { openLink, webUrl } from "@/state/Link";
import { Button, IconButton } from "@/ui/Button";
import type { Agent, CICheck, Publication, PullRequest } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, CircleCheck, CircleDashed, CircleSlash, CircleX, SquareArrowOutUpRight } from "lucide-react";
import { useState } from "react";
import { LogView } from "./LogView";
import { Part } from "./Part";
import { sortChecks } from "./stages";

const shownAtFirst = 6;

const states = {
  pending: { label: "Running", Icon: CircleDashed, colour: "text-working" },
  passed: { label: "Passed", Icon: CircleCheck, colour: "text-done" },
  failed: { label: "Failed", Icon: CircleX, colour: "text-failed" },
  skipped: { label: "Skipped", Icon: CircleSlash, colour: "text-faint" },
};

interface Where {
  agent: Agent;
  publication: Publication;
}

export function CIChecks({ pull, ...where }: Where & { pull: PullRequest }) {
  const [all, showAll] = useState(false);
  const checks = sortChecks(pull.ci);
  if (checks.length === 0) return null;
  const shown = all ? checks : checks.slice(0, shownAtFirst);
  const toggle = checks.length > shownAtFirst && (
    <Button small look="quiet" aria-expanded={all} onClick={() => showAll(!all)}>
      {all ? "Show fewer" : `Show all ${checks.length}`}
    </Button>
  );
  const commit = (
    <>
      on <code title={pull.headCommit}>{pull.headCommit.slice(0, 7)}</code>
    </>
  );
  return (
    <Part title="CI" note={commit} action={toggle}>
      <ul className="divide-y overflow-clip card">
        {shown.map((check, index) => (
          <CheckRow key={check.id} {...where} check={check} startsOpen={index === 0 && check.state === "failed"} />
        ))}
      </ul>
    </Part>
  );
}

function CheckRow({ check, startsOpen, ...where }: Where & { check: CICheck; startsOpen: boolean }) {
  const { name, state, summary, hasLog } = check;
  const { label, Icon, colour } = states[state];
  const [chosen, choose] = useState<boolean>();
  const open = hasLog === true && (chosen ?? startsOpen);
  const url = webUrl(check.url);
  const row = "flex h-9 min-w-0 flex-1 items-center gap-2 rounded-lg pr-1.5 pl-3 text-left -outline-offset-2";
  const content = (
    <>
      <Icon role="img" aria-label={label} className={colour} />
      <bdi title={name} className="max-w-2/3 flex-none truncate font-medium">
        {name}
      </bdi>
      <bdi title={summary} className="min-w-0 flex-1 truncate text-small text-faint">
        {summary}
      </bdi>
    </>
  );
  return (
    <li aria-label={name} className="divide-y">
      <div className="flex items-center pr-1.5">
        {hasLog ? (
          <button type="button" aria-expanded={open} className={row} onClick={() => choose(!open)}>
            {content}
            <span className="flex items-center gap-0.5 text-small text-soft">
              Log
              <ChevronRight className={clsx("size-3", open && "rotate-90")} />
            </span>
          </button>
        ) : (
          <p className={row}>{content}</p>
        )}
        {url && (
          <IconButton
            small
            icon={SquareArrowOutUpRight}
            label={`Open ${name} in the browser`}
            title={url}
            onClick={() => openLink(url)}
          />
        )}
      </div>
      {open && <Log {...where} check={check} />}
    </li>
  );
}

function Log({ agent, publication, check: { id, name, state } }: Where & { check: CICheck }) {
  const { data, error, refetch } = useQuery({
    // A running check's log is read again with the pull request.
    queryKey: ["ci-log", agent.id, publication.root, id, state === "pending" ? publication.readAt : state],
    placeholderData: keepPreviousData,
    queryFn: () => api().ciLog(agent.id, publication.root, id),
    gcTime: state === "pending" ? 0 : 60_000,
  });
  if (error) {
    return (
      <div className="p-3">
        <ForgeProblem agent={agent} publication={publication} error={error} onRetry={() => void refetch()} />
      </div>
    );
  }
  if (data?.trim()) return <LogView label={`Log of ${name}`} log={data} />;
  return <p className="px-3 py-2 text-small text-faint">{data === undefined ? "Reading its log…" : "It is empty."}</p>;
}
