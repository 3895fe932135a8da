import { isUnderWay } from "@/state/agentFacts";
import { showPanel } from "@/state/panels";
import { href } from "@/state/route";
import { useMarkRead } from "@/state/useMarkRead";
import { Button, IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { Badge, LineCounts } from "@/ui/labels";
import { plainWords } from "@/ui/plainWords";
import { StatusIcon, statusLabel } from "@/ui/StatusIcon";
import type { Agent, CandidateResult } from "@sdk";
import clsx from "clsx";
import { ClipboardList } from "lucide-react";
import type { ReactNode } from "react";
import { pickCandidate, usePendingPick, type Namer } from "./candidates";
import { CheckCell, UncheckedCell } from "./checkCells";
import { changeSize, checkRows, leaderOf, timeAndCost, type CandidateName } from "./facts";

interface CandidateTableProps {
  all: Agent[];
  name: Namer;
  /** Absent until they have been read. */
  results: CandidateResult[] | undefined;
}

export function CandidateTable({ all, name, results }: CandidateTableProps) {
  const checks = checkRows(all);
  const leader = leaderOf(all);
  const stated = (agent: Agent) => results?.find((result) => result.agent.id === agent.id)?.stated;
  const risksOf = (agent: Agent) => (isUnderWay(agent) ? [] : (stated(agent)?.risks ?? []));
  const row = (label: ReactNode, cell: (agent: Agent, index: number) => ReactNode, key?: string) => (
    <tr key={key} className="border-t align-top">
      <th
        scope="row"
        className="sticky left-0 bg-raised px-3.5 py-[9px] text-left font-normal text-soft wrap-anywhere first-letter:uppercase"
      >
        {label}
      </th>
      {all.map((agent, index) => (
        <td key={agent.id} className={clsx("px-3.5 py-[9px]", columnLook(agent))}>
          {cell(agent, index)}
        </td>
      ))}
    </tr>
  );
  return (
    <div className="overflow-x-auto card">
      <table aria-label="Candidates" className="w-full table-fixed" style={{ minWidth: 120 + 196 * all.length }}>
        <thead>
          <tr>
            <td className="sticky left-0 w-[120px] bg-raised @5xl:w-[150px]" />
            {all.map((agent) => (
              <Heading key={agent.id} agent={agent} name={name(agent)} />
            ))}
          </tr>
        </thead>
        <tbody>
          {all.some(({ status }) => status !== "done") && row("Status", (agent) => <Progress agent={agent} />)}
          {checks.length === 0 && row("Checks", (agent) => <UncheckedCell agent={agent} />)}
          {checks.map(({ key, label, cells }) =>
            row(
              label,
              (agent, index) => <CheckCell agent={agent} check={cells[index]} name={name(agent).whole} />,
              key,
            ),
          )}
          {row("Change", (agent) => (
            <Change agent={agent} />
          ))}
          {row("Time and cost", (agent) =>
            isUnderWay(agent) && agent.usage.seconds === 0 ? <Later /> : timeAndCost(agent),
          )}
          {row("Its summary", (agent) => (isUnderWay(agent) ? <Later /> : <Summary text={stated(agent)?.summary} />))}
          {all.some((agent) => risksOf(agent).length > 0) &&
            row("Risks it states", (agent) => (isUnderWay(agent) ? <Later /> : <Risks risks={risksOf(agent)} />))}
          {row(<span className="sr-only">Actions</span>, (agent) => (
            <Actions agent={agent} name={name(agent).whole} leads={agent === leader} all={all} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function columnLook({ candidate, discarded }: Agent) {
  return discarded ? "text-faint" : candidate?.picked && "bg-added/40";
}

function Later() {
  return <span className="text-faint">When it finishes</span>;
}

function Heading({ agent, name }: { agent: Agent; name: CandidateName }) {
  useMarkRead(agent);
  return (
    <th scope="col" className={clsx("px-3.5 py-[9px] text-left font-normal", columnLook(agent))}>
      <div className="flex items-center gap-2">
        <a href={href({ screen: "agent", id: agent.id })} title={name.whole} className="truncate hover:underline">
          <span className="font-semibold">{name.harness}</span> <span className="text-soft">{name.detail}</span>
        </a>
        {agent.candidate?.picked && <Badge accent>Picked</Badge>}
        {agent.discarded && <Badge>Discarded</Badge>}
      </div>
    </th>
  );
}

function Progress({ agent: { id, status, activity, error } }: { agent: Agent }) {
  const text = activity || statusLabel(status);
  return (
    <div className="flex gap-2">
      <StatusIcon status={status} className="mt-[3px]" />
      <div className="min-w-0">
        <p dir="auto" title={text} className="truncate">
          {status === "needs_you" ? (
            <a href={href({ screen: "agent", id })} className="link">
              {text}
            </a>
          ) : (
            text
          )}
        </p>
        {error && <p className="line-clamp-3 text-small text-soft wrap-anywhere">{error.message}</p>}
      </div>
    </div>
  );
}

function Change({ agent }: { agent: Agent }) {
  const { files, ...lines } = changeSize(agent);
  const unread = agent.checkouts.find(({ changes }) => changes.error)?.changes.error;
  if (unread) return <span title={unread.message}>Could not be read</span>;
  if (files === 0) return <span className="text-faint">{isUnderWay(agent) ? "None yet" : "None"}</span>;
  return (
    <>
      <span className="mr-1">{count(files, "file")}</span> <LineCounts {...lines} />
    </>
  );
}

function Summary({ text }: { text: string | undefined }) {
  if (text === undefined) return <div className="mt-1 h-3 w-2/3 rounded bg-hover" />;
  if (!text) return <span className="text-faint">It gave none</span>;
  return (
    <p dir="auto" className="line-clamp-6 whitespace-pre-line text-soft wrap-anywhere">
      {plainWords(text).replace(/\n{2,}/g, "\n")}
    </p>
  );
}

const shownRisks = 3;

function Risks({ risks }: { risks: string[] }) {
  if (risks.length === 0) return <span className="text-faint">None stated</span>;
  return (
    <ul className="space-y-1 text-soft wrap-anywhere">
      {risks.slice(0, shownRisks).map((risk, index) => (
        <li key={index} dir="auto" className="line-clamp-3">
          {plainWords(risk)}
        </li>
      ))}
      {risks.length > shownRisks && (
        <li className="text-faint">and {risks.length - shownRisks} more, in its evidence</li>
      )}
    </ul>
  );
}

function Actions({ agent, name, leads, all }: { agent: Agent; name: string; leads: boolean; all: Agent[] }) {
  const pending = usePendingPick(agent);
  const picked = agent.candidate?.picked === true;
  const instead = !picked && all.some(({ candidate }) => candidate?.picked);
  const stops = all.some((other) => other !== agent && isUnderWay(other));
  const effect = `Keep this one, and ${stops ? "stop and discard" : "discard"} the others`;
  // One button is Pick and then Review, so that the keyboard's focus stays through a pick.
  const first = picked
    ? { label: "Review", title: undefined, run: () => showPanel(agent.id, "changes") }
    : {
        label: instead ? "Pick instead" : "Pick",
        title: leads ? `The smallest change that passes the checks. ${effect}` : effect,
        run: () => pickCandidate(agent),
      };
  return (
    <div className="flex flex-wrap items-center gap-1.5 text-ink">
      <Button
        look={leads || picked ? "primary" : "plain"}
        aria-label={`${first.label}: ${name}`}
        title={first.title}
        busy={pending !== undefined}
        onClick={first.run}
      >
        {pending === agent.id && !picked ? "Picking…" : first.label}
      </Button>
      {!picked && !agent.discarded && (
        <Button aria-label={`Review: ${name}`} onClick={() => showPanel(agent.id, "changes")}>
          Review
        </Button>
      )}
      <IconButton icon={ClipboardList} label={`Evidence: ${name}`} onClick={() => showPanel(agent.id, "checks")} />
    </div>
  );
}
