import type { Command } from "@/state/commands";
import { focusComposer } from "@/state/drafts";
import { showMatch } from "@/state/found";
import { navigate } from "@/state/route";
import { openBeside, tiledAgents } from "@/state/tiles";
import { Age } from "@/ui/Age";
import { Badge } from "@/ui/labels";
import type { Choice } from "@/ui/ListDialog";
import { Marked } from "@/ui/Marked";
import { Shortcut } from "@/ui/Shortcut";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent, HistoryMatch, TextRange } from "@sdk";
import {
  Bot,
  Brain,
  ChevronRight,
  CircleHelp,
  CircleX,
  Hand,
  Heading,
  Info,
  ListChecks,
  Package,
  User,
  Wrench,
} from "lucide-react";
import type { Ranked } from "./ranking";
import { rememberChoice } from "./recent";

function goToAgent(id: string, beside: boolean): void {
  if (beside && tiledAgents().length > 0) openBeside(id);
  else navigate({ screen: "agent", id });
}

export function entryChoice({ entry, ranges }: Ranked, showGroup: boolean): Choice {
  const run = (beside: boolean) => {
    rememberChoice(entry.id);
    if ("command" in entry) {
      entry.command.run?.();
      return;
    }
    goToAgent(entry.agent.id, beside);
    // Its tile is drawn once the address has changed.
    requestAnimationFrame(() => setTimeout(focusComposer));
  };
  const content = "command" in entry ? commandRow(entry.command, ranges, showGroup) : agentRow(entry.agent, ranges);
  return { id: entry.id, content, run };
}

function commandRow(
  { label, group, icon: Icon = ChevronRight, keys }: Command,
  ranges: TextRange[],
  showGroup: boolean,
) {
  return (
    <>
      <Icon className="text-soft" />
      <span className="min-w-0 flex-1 truncate">
        <Marked text={label} ranges={ranges} />
        {showGroup && group !== "General" && <span className="pl-1.5 text-small text-faint"> {group}</span>}
      </span>
      <Shortcut keys={keys?.[0]} />
    </>
  );
}

function agentRow({ title, status, archived, checkouts, statusAt }: Agent, ranges: TextRange[]) {
  return (
    <>
      <StatusIcon status={status} muted={archived} />
      <span dir="auto" className="max-w-2/3 flex-none truncate">
        <Marked text={title} ranges={ranges} />
      </span>
      <span className="min-w-0 flex-1 truncate text-small text-faint">{checkouts[0]?.branch}</span>
      {archived && <Badge>Archived</Badge>}
      <Age time={statusAt} className="flex-none text-small text-faint" />
    </>
  );
}

const kinds = {
  title: { label: "Title", Icon: Heading },
  prompt: { label: "Your message", Icon: User },
  message: { label: "Reply", Icon: Bot },
  thought: { label: "Thought", Icon: Brain },
  tool: { label: "Tool call", Icon: Wrench },
  plan: { label: "Plan", Icon: ListChecks },
  approval: { label: "Approval", Icon: Hand },
  question: { label: "Question", Icon: CircleHelp },
  notice: { label: "Notice", Icon: Info },
  setup: { label: "Setup", Icon: Package },
  result: { label: "Error", Icon: CircleX },
};

export function matchChoice(match: HistoryMatch, stale: boolean): Choice {
  const { agent, item = 0, title, turn, rewound, archived, snippet, ranges, createdAt } = match;
  const { label, Icon } = kinds[match.kind];
  const facts = [label, turn && `turn ${turn}`, rewound && "rewound", archived && "archived"].filter(Boolean);
  const content = (
    <>
      <Icon className="mt-[9px] self-start text-soft" />
      <div className="min-w-0 flex-1 py-1.5">
        <p className="truncate">
          <bdi>
            <Marked text={snippet} ranges={ranges} />
          </bdi>
        </p>
        <p className="flex gap-1 text-small text-faint">
          {item > 0 && (
            <span dir="auto" className="truncate text-soft">
              {title}
            </span>
          )}
          <span className="flex-none">{`${item > 0 ? "· " : ""}${facts.join(" · ")}`}</span>
        </p>
      </div>
      <Age time={createdAt} className="mt-[7px] flex-none self-start text-small text-faint" />
    </>
  );
  const run = (beside: boolean) => {
    showMatch(match);
    goToAgent(agent, beside);
  };
  return { id: `match/${agent}/${item}`, content, run, stale };
}
