import { isBusy, isInTurn } from "@/state/agentFacts";
import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { focusComposer } from "@/state/drafts";
import { askOnTheSide, closeSideQuestion, setReply, useSideQuestion } from "@/state/sideQuestions";
import { describeSteering } from "@/state/steering";
import { Button, IconButton } from "@/ui/Button";
import { CopyButton } from "@/ui/Copy";
import { MessageEditor } from "@/ui/MessageEditor";
import { Problem } from "@/ui/Problem";
import type { Agent } from "@sdk";
import { CircleDashed, MessageCircleQuestionMark, X } from "lucide-react";
import type { ReactNode } from "react";
import { describeSource, quoteExchange } from "./wording";

interface SideQuestionPanelProps {
  agent: Agent;
  renderMarkdown: (text: string) => ReactNode;
  /** Opens the composer for a new agent that carries on from this brief. */
  onHandOver: (brief: string) => void;
}

export function SideQuestionPanel({ agent, renderMarkdown, onHandOver }: SideQuestionPanelProps) {
  const side = useSideQuestion(agent.id);
  if (!side) return null;
  const { question, forHandover, answer, error, reply } = side;
  const close = () => {
    closeSideQuestion(agent.id);
    focusComposer();
  };
  const waiting = !answer && !error;
  const title = forHandover ? "A brief for a new agent" : question;
  return (
    <section aria-label="Side question" className="space-y-1.5 card py-2 pr-2 pl-3.5">
      <div className="flex items-start gap-2">
        <MessageCircleQuestionMark className="mt-[5px] text-faint" />
        <h2 title={title} dir="auto" className="line-clamp-2 flex-1 pt-0.5 text-left font-semibold wrap-anywhere">
          {title}
        </h2>
        <IconButton small icon={X} label={`${waiting ? "Cancel" : "Close"} the side question`} onClick={close} />
      </div>
      <div aria-live="polite" className="pr-1.5">
        {waiting && (
          <p className="flex items-center gap-2 pb-0.5 text-faint">
            <CircleDashed className="text-working" />
            Asking on the side. {isBusy(agent) ? "The agent keeps working." : "The agent will not see it."}
          </p>
        )}
        <Problem
          error={error}
          action={
            <Button small onClick={() => askOnTheSide(agent.id, question, forHandover)}>
              Ask again
            </Button>
          }
        />
        {answer && reply === undefined && (
          <div role="group" aria-label="Answer" tabIndex={0} className="max-h-[28vh] overflow-y-auto pl-[22px]">
            {renderMarkdown(answer.answer)}
          </div>
        )}
      </div>
      {answer && reply === undefined && (
        <div className="flex items-center gap-1 pl-[22px]">
          <p title={describeSource(answer)} className="flex-1 truncate text-small text-faint">
            {describeSource(answer)}
          </p>
          <CopyButton text={answer.answer} label="Copy the answer" />
          {forHandover ? (
            <Button small look="primary" onClick={() => onHandOver(answer.answer)}>
              Draft the new agent
            </Button>
          ) : (
            <Button small onClick={() => setReply(agent.id, quoteExchange(question, answer))}>
              Send to agent…
            </Button>
          )}
        </div>
      )}
      {reply !== undefined && <Reply agent={agent} text={reply} onSent={close} />}
    </section>
  );
}

function Reply({ agent, text, onSent }: { agent: Agent; text: string; onSent: () => void }) {
  const { label, detail } = describeSteering(agent);
  return (
    <div className="flex pb-0.5 pr-1.5">
      <MessageEditor
        label="Message for the agent"
        text={text}
        onChange={(next) => setReply(agent.id, next)}
        submitLabel={isInTurn(agent) ? label : "Send to agent"}
        onSubmit={(sent) => stored(api().sendMessage(agent.id, sent.trim(), { steer: true })).then(onSent)}
        onCancel={() => {
          setReply(agent.id, undefined);
          focusComposer();
        }}
        note={`${detail}.`}
      />
    </div>
  );
}
