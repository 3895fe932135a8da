import { ArtifactCard } from "@/state/artifacts/ArtifactCard";
import { artifactOf } from "@/state/artifacts/facts";
import { attachedPictures } from "@/state/attachments";
import type { Entry } from "@/state/entries";
import { Button } from "@/ui/Button";
import { Pictures } from "@/ui/Pictures";
import { LevelIcon } from "@/ui/StatusIcon";
import type { Item, PlanEntry } from "@sdk";
import clsx from "clsx";
import { Brain, Circle, CircleCheck, CircleDot, CornerDownRight } from "lucide-react";
import { memo } from "react";
import { ApprovalCard } from "./ApprovalCard";
import { Fold, useFold } from "./Fold";
import { Markdown } from "./Markdown";
import { QuestionCard } from "./QuestionCard";
import { RoundPrompt } from "./RoundPrompt";
import { parseRound } from "./rounds";
import { SetupPanel } from "./SetupPanel";
import { ToolCall } from "./ToolCall";
import { TurnResult } from "./TurnResult";

interface ItemViewProps {
  agentId: string;
  entry: Entry;
  approved?: boolean;
}

/** Draws any item but a message, whose blocks are rows of their own. */
export const ItemView = memo(function ItemView({ agentId, entry, approved }: ItemViewProps) {
  const { item, blocks } = entry;
  const id = `${agentId}/${item.number}`;
  switch (item.kind) {
    case "prompt": {
      const round = parseRound(item.text ?? "");
      return round ? <RoundPrompt id={id} round={round} /> : <Prompt id={id} agentId={agentId} item={item} />;
    }
    case "thought":
      return <Thought id={id} blocks={blocks} />;
    case "tool":
      return <ToolCall agentId={agentId} item={item} approved={approved} />;
    case "approval":
      return <ApprovalCard agentId={agentId} item={item} />;
    case "question":
      return item.question && <QuestionCard agentId={agentId} number={item.number} question={item.question} />;
    case "setup":
      return item.setup && <SetupPanel agentId={agentId} number={item.number} setup={item.setup} />;
    case "artifact": {
      const artifact = artifactOf(item);
      return artifact && <ArtifactCard agentId={agentId} artifact={artifact} />;
    }
    case "plan":
      return <Plan steps={item.plan ?? []} />;
    case "result":
      return item.result && <TurnResult agentId={agentId} turn={item.turn} result={item.result} />;
    default:
      return (
        <div className="flex gap-2 py-[5px] text-soft">
          <LevelIcon level={item.level ?? "info"} className="mt-[3px]" />
          <p className="min-w-0 whitespace-pre-wrap wrap-anywhere">{item.text}</p>
        </div>
      );
  }
});

function Prompt({ id, agentId, item }: { id: string; agentId: string; item: Item }) {
  const { text = "", attachments, steered } = item;
  const [open, toggle] = useFold(id);
  const start = text.slice(0, 1200).split("\n", 12).join("\n");
  const long = start.length < text.length;
  // Inline code is marked; everything else is shown exactly as it was typed.
  const pieces = (long && !open ? `${start}…` : text).split(/(?<!`)`([^`\n]+)`(?!`)/);
  return (
    <div role="group" aria-label="Your message" className="my-2 space-y-2 card px-3.5 py-2.5">
      {steered && (
        <p className="mb-0.5 flex items-center gap-1.5 text-small text-faint">
          <CornerDownRight className="size-3" />
          You steered
        </p>
      )}
      <Pictures pictures={attachedPictures(agentId, attachments)} className="pt-1" />
      <div className="prose">
        <p dir="auto" className="whitespace-pre-wrap">
          {pieces.map((piece, index) =>
            index % 2 === 1 ? (
              <code key={index} dir="ltr">
                {piece}
              </code>
            ) : (
              piece
            ),
          )}
        </p>
        {long && (
          <Button small aria-expanded={open} onClick={toggle}>
            {open ? "Show less" : "Show all"}
          </Button>
        )}
      </div>
    </div>
  );
}

function Thought({ id, blocks }: { id: string; blocks: readonly string[] }) {
  const opening = blocks[0]?.trimStart().slice(0, 160).split("\n")[0]?.replace(/[*`#]/g, "");
  const summary = (
    <>
      <span className="flex-none">Thought</span>
      <span dir="auto" className="truncate text-faint">
        {opening}
      </span>
    </>
  );
  return (
    <Fold id={id} icon={Brain} summary={summary}>
      <div className="space-y-2.5 text-soft">
        {blocks.map((text, index) => (
          <Markdown key={index} text={text} />
        ))}
      </div>
    </Fold>
  );
}

const stepLooks = {
  completed: { label: "Done", Icon: CircleCheck, colour: "text-done" },
  in_progress: { label: "In progress", Icon: CircleDot, colour: "text-working" },
  pending: { label: "To do", Icon: Circle, colour: "text-faint" },
};

function Plan({ steps }: { steps: PlanEntry[] }) {
  const done = steps.filter(({ status }) => status === "completed").length;
  return (
    <div role="group" aria-label="Plan" className="my-2 card px-3.5 py-2.5">
      <p className="flex justify-between font-semibold">
        Plan
        <span className="text-small font-normal text-faint">
          {done} of {steps.length} done
        </span>
      </p>
      <ol className="mt-1.5 space-y-1">
        {steps.map(({ text, status }, index) => {
          const { label, Icon, colour } = stepLooks[status];
          return (
            <li key={index} className={clsx("flex gap-2 wrap-anywhere", status !== "in_progress" && "text-soft")}>
              <Icon role="img" aria-label={label} className={`mt-[3px] ${colour}`} />
              <bdi>{text}</bdi>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
