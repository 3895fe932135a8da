import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { setPanel } from "@/state/panels";
import { canBuildInParallel } from "@/state/plans";
import { Button, onSingleClick } from "@/ui/Button";
import { GrowingField } from "@/ui/GrowingField";
import { Problem } from "@/ui/Problem";
import type { AnswerQuestion, Question } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { ClipboardList, MessageCircleQuestion, Workflow } from "lucide-react";
import { create } from "zustand";
import { Fold } from "./Fold";
import { Markdown } from "./Markdown";
import { QuestionAsk } from "./QuestionAsk";
import { completeAnswers, describeAnswer, summariseQuestion, type Draft } from "./questions";
import { WaitingCard } from "./WaitingCard";

// Kept outside the cards, which are unmounted when they scroll out of view or another agent is opened.
const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));
const useFeedback = create<Record<string, string | undefined>>(() => ({}));

interface QuestionProps {
  agentId: string;
  number: number;
  question: Question;
}

/** An agent's question or plan: a card while it is open, and then one line. */
export function QuestionCard(props: QuestionProps) {
  if (props.question.state !== "open") return <QuestionRecord {...props} />;
  return props.question.plan ? <OpenPlan {...props} /> : <OpenAsks {...props} />;
}

function useAnswer(agentId: string, number: number) {
  const { mutate, error, isPending, isSuccess } = useMutation({
    mutationFn: (answer: AnswerQuestion) => stored(api().answerQuestion(agentId, number, answer)),
  });
  return { id: `${agentId}/${number}`, send: mutate, error, answering: isPending || isSuccess };
}

function OpenAsks({ agentId, number, question: { title, asks = [] } }: QuestionProps) {
  const { id, send, error, answering } = useAnswer(agentId, number);
  const draft: Draft = useDrafts((drafts) => drafts[id]) ?? new Map();
  const answers = completeAnswers(asks, draft);
  return (
    <WaitingCard
      label="Question"
      title={title ?? (asks.length > 1 ? `Has ${asks.length} questions` : "Has a question")}
    >
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (answers && !answering) send({ state: "answered", answers });
        }}
      >
        {asks.map((ask) => (
          <QuestionAsk
            key={ask.id}
            ask={ask}
            answer={draft.get(ask.id) ?? {}}
            onChange={(answer) => useDrafts.setState({ [id]: new Map(draft).set(ask.id, answer) })}
          />
        ))}
        <Problem error={error} />
        <div className="flex justify-end gap-2">
          <Button disabled={answering} onClick={onSingleClick(() => send({ state: "skipped" }))}>
            Skip
          </Button>
          <Button type="submit" look="primary" disabled={!answers || answering}>
            Answer
          </Button>
        </div>
      </form>
    </WaitingCard>
  );
}

function OpenPlan({ agentId, number, question: { title, plan = "" } }: QuestionProps) {
  const { id, send, error, answering: sent } = useAnswer(agentId, number);
  const agent = useAgent(agentId);
  const build = useMutation({
    mutationFn: async () => {
      await stored(api().buildInParallel(agentId, number));
      setPanel(agentId, { tab: "plan" });
    },
  });
  const answering = sent || build.isPending || build.isSuccess;
  const feedback = useFeedback((all) => all[id]);
  const setFeedback = (text: string | undefined) => useFeedback.setState({ [id]: text });
  return (
    <WaitingCard label="Proposed plan" title={title ?? "Proposes a plan"}>
      <div className="rounded-md border bg-page px-3.5 py-2.5">
        <Markdown text={plan} />
      </div>
      {feedback !== undefined && (
        <GrowingField
          aria-label="Feedback"
          placeholder="What should change? You can leave this empty."
          autoFocus
          rows={2}
          className="field max-h-48"
          value={feedback}
          onChange={(event) => setFeedback(event.target.value)}
        />
      )}
      <Problem error={error ?? build.error} />
      {feedback === undefined ? (
        <div className="flex flex-wrap items-center justify-end gap-2">
          <p className="min-w-40 flex-1 text-small text-soft">Once you accept, the agent starts on it.</p>
          <div className="flex flex-wrap justify-end gap-2">
            <Button disabled={answering} onClick={onSingleClick(() => setFeedback(""))}>
              Reject…
            </Button>
            {agent && canBuildInParallel(agent) && (
              <Button
                icon={Workflow}
                title="Turns it into steps for subagents. You see and can edit them before anything starts"
                disabled={answering}
                onClick={onSingleClick(() => build.mutate())}
              >
                Build in Parallel
              </Button>
            )}
            <Button look="primary" disabled={answering} onClick={onSingleClick(() => send({ state: "accepted" }))}>
              Accept plan
            </Button>
          </div>
        </div>
      ) : (
        <div className="flex justify-end gap-2">
          <Button onClick={onSingleClick(() => setFeedback(undefined))}>Cancel</Button>
          <Button
            look="primary"
            disabled={answering}
            onClick={onSingleClick(() => send({ state: "rejected", feedback: feedback.trim() }))}
          >
            Reject plan
          </Button>
        </div>
      )}
    </WaitingCard>
  );
}

function QuestionRecord({ agentId, number, question }: QuestionProps) {
  const { asks = [], plan, answers, feedback } = question;
  const { outcome, detail } = summariseQuestion(question);
  const summary = (
    <>
      <span className="flex-none">{outcome}</span>
      <span dir="auto" className="truncate text-faint">
        {detail.slice(0, 300)}
      </span>
    </>
  );
  return (
    <Fold id={`${agentId}/${number}`} icon={plan ? ClipboardList : MessageCircleQuestion} summary={summary}>
      {plan && <Markdown text={plan} />}
      {feedback && <Exchange asked="Your feedback" said={feedback} />}
      {asks.map((ask) => (
        <Exchange key={ask.id} asked={ask.text} said={describeAnswer(ask, answers) || "No answer"} />
      ))}
    </Fold>
  );
}

function Exchange({ asked, said }: { asked: string; said: string }) {
  return (
    <p className="whitespace-pre-wrap wrap-anywhere">
      <span className="block text-soft">
        <bdi>{asked}</bdi>
      </span>
      <bdi>{said}</bdi>
    </p>
  );
}
