import type { Command } from "@/state/commands";
import { focusComposer } from "@/state/drafts";
import { showMatch } from "@/state/found";
import { holdOf } from "@/state/holds";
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
  Images,
  ChevronRight,
  CircleHelp,
  CircleX,
  Hand,
  Heading,
  Info,
  ListChecks,
  MousePointerClick,
  Package,
  Square,
  SquareCheck,
  User,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { sayItIsOver } from "./buttons";
import { stillApplies } from "./offer";
import type { Ranked } from "./ranking";
import { rememberChoice } from "./recent";

/** It is drawn before this returns, so that the next key cannot go to the agent that was left. */
function goToAgent(id: string, beside: boolean): void {
  flushSync(() => {
    if (beside && tiledAgents().length > 0) openBeside(id);
    else navigate({ screen: "agent", id });
    dispatchEvent(new HashChangeEvent("hashchange"));
  });
  focusComposer();
}

export function entryChoice({ entry, ranges }: Ranked, showGroup: boolean): Choice {
  const choice = (content: ReactNode, run: Choice["run"]): Choice => ({
    id: entry.id,
    content,
    run: (beside) => {
      rememberChoice(entry);
      run(beside);
    },
  });
  if ("agent" in entry) return choice(agentRow(entry.agent, ranges), (beside) => goToAgent(entry.agent.id, beside));
  if ("button" in entry) {
    const { name, place, checked, press } = entry.button;
    const icon = checked === undefined ? MousePointerClick : checked ? SquareCheck : Square;
    return choice(actionRow({ label: name, icon }, ranges, place), press);
  }
  const { label, group, run } = entry.command;
  const content = actionRow(entry.command, ranges, showGroup && group !== "General" ? group : "");
  return choice(content, () => (stillApplies(entry) ? run?.() : sayItIsOver(label)));
}

function actionRow(
  { label, icon: Icon = ChevronRight, keys }: Pick<Command, "label" | "icon" | "keys">,
  ranges: TextRange[],
  place: string,
) {
  return (
    <>
      <Icon className="text-soft" />
      <span className="min-w-0 flex-1 truncate">
        <Marked text={label} ranges={ranges} />
        {place && <bdi className="pl-1.5 text-small text-faint"> {place}</bdi>}
      </span>
      <Shortcut keys={keys?.[0]} />
    </>
  );
}

function agentRow(agent: Agent, ranges: TextRange[]) {
  const { title, status, archived, checkouts, statusAt } = agent;
  const hold = holdOf(agent);
  return (
    <>
      {hold ? (
        <hold.Icon role="img" aria-label={hold.label} className={hold.urgent ? "text-needs-you" : "text-faint"} />
      ) : (
        <StatusIcon status={status} muted={archived} />
      )}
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
  artifact: { label: "Artifact", Icon: Images },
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
