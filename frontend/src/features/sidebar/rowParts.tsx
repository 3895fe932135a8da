import { isInTurn, isSnoozed, needsRepair, needsYou } from "@/state/agentFacts";
import { readOnOpening } from "@/state/agents";
import { clashSummary, openForecast } from "@/state/forecast";
import { holdOf } from "@/state/holds";
import { describeLink, hostIcon, isUnreachable } from "@/state/hostFacts";
import { useHost } from "@/state/hosts";
import { showPanel } from "@/state/panels";
import { openBeside } from "@/state/tiles";
import { Age } from "@/ui/Age";
import { hasModifier } from "@/ui/keys";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { AlarmClock, ArrowRightLeft, Trash2, TriangleAlert, Wrench, type LucideIcon } from "lucide-react";
import { createElement, type CSSProperties, type MouseEvent } from "react";
import { select, selectTo, toggleSelected, useInbox } from "./inbox";

export const rowGrid = "grid grid-cols-[14px_minmax(0,1fr)] items-center gap-x-2 rounded-md px-2 py-1";

export const tones = { plain: "", warning: "text-needs-you", failed: "text-failed" };

/** A nested row takes one line. */
export function indented(depth: number): CSSProperties {
  return { height: 28, paddingLeft: 8 + depth * 18 };
}

export function onRowClick(event: MouseEvent, id: string): void {
  if (event.shiftKey) selectTo(id);
  else if (hasModifier(event)) toggleSelected(id);
  else if (event.altKey) openBeside(id);
  else {
    select([]);
    useInbox.setState({ anchor: id });
    readOnOpening(id);
    if (event.target instanceof Element && event.target.closest("[data-clash]")) openForecast(id);
    if (event.target instanceof Element && event.target.closest("[data-pull]")) showPanel(id, "pull");
    return;
  }
  event.preventDefault();
}

export function RowIcon({ agent }: { agent: Agent }) {
  const { status, error, discarded, archived, settled, overseeing } = agent;
  if (isSnoozed(agent)) return <AlarmClock aria-hidden className="text-faint" />;
  if (discarded) return <Trash2 aria-hidden className="text-faint" />;
  if (agent.moving) return <ArrowRightLeft aria-hidden className="text-working" />;
  if (needsRepair(agent) && !isInTurn(agent)) return <Wrench aria-hidden className="text-needs-you" />;
  const hold = holdOf(agent);
  if (hold) return <hold.Icon aria-hidden className={hold.urgent ? "text-needs-you" : "text-faint"} />;
  if (overseeing && status === "waiting") return <StatusIcon status="working" />;
  const shown = status === "needs_you" && error?.code === "setup_failed" ? "failed" : status;
  return <StatusIcon status={shown} muted={archived || (settled && status === "done")} />;
}

interface RowTitleProps {
  agent: Agent;
  title: string;
  hint?: string;
  open: boolean;
}

/** A subagent's reply is for its parent, so it is not marked as unread. */
export function RowTitle({ agent, title, hint = title, open }: RowTitleProps) {
  const unread = agent.unread && !agent.parent;
  const bold = unread || (!open && isInTurn(agent) && needsYou(agent));
  return (
    <>
      <span dir="auto" title={hint} className={clsx("flex-1 truncate text-left", bold && "font-semibold")}>
        {title}
      </span>
      {unread && <span className="sr-only">Unread</span>}
    </>
  );
}

export function RowAge({ time }: { time: string }) {
  return (
    <Age
      time={time}
      className="min-w-6 text-right text-small text-faint tabular-nums group-hover:opacity-0 group-has-[button[data-state=open]]:opacity-0"
    />
  );
}

export function Mark({ icon: Icon, label, detail }: { icon: LucideIcon; label: string; detail?: string }) {
  return (
    <span role="img" aria-label={label} title={detail ? `${label}, on ${detail}` : label} className="text-faint">
      <Icon className="mx-auto size-3" />
    </span>
  );
}

export function HostMark({ agent }: { agent: Agent }) {
  return agent.remote && !agent.discarded ? <RemoteMark agent={agent} /> : null;
}

function RemoteMark({ agent }: { agent: Agent }) {
  const unreachable = isUnreachable(agent);
  const icon = hostIcon(useHost(agent.host), unreachable);
  const label = [`On ${agent.host}`, describeLink(agent)].filter(Boolean).join(" · ");
  return (
    <span role="img" aria-label={label} title={label} className={unreachable ? "text-needs-you" : "text-faint"}>
      {createElement(icon, { className: "size-3" })}
    </span>
  );
}

/** A click on it opens the forecast along with the agent. */
export function ClashMark({ agent }: { agent: Agent }) {
  const summary = clashSummary(agent);
  if (!summary) return null;
  return (
    <span data-clash role="img" aria-label={summary} title={summary} className="text-needs-you">
      <TriangleAlert />
    </span>
  );
}
