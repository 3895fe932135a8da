import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { refreshApprovals } from "@/state/queries";
import { href } from "@/state/route";
import { useInActiveTile } from "@/state/tiles";
import { useWorkspace } from "@/state/workspaces";
import { Button, onSingleClick } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { Shortcut } from "@/ui/Shortcut";
import type { AnswerApprovals, ApprovalRef } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState, type ReactNode } from "react";
import { editedRules } from "./approvalFacts";
import { approvalKeys, useApprovalKeys } from "./approvalKeys";

async function send(answer: AnswerApprovals): Promise<void> {
  const [first, second] = answer.requests;
  if (first && !second) await stored(api().answerApproval(first.agent, first.item, answer.decision, answer.always));
  else await api().answerApprovals(answer);
  void refreshApprovals();
}

interface ApprovalAnswersProps {
  /** What the buttons answer. */
  requests: ApprovalRef[];
  /** The rules that would let them through from now on. */
  always?: string[];
  /** These and others like them, for one more button that allows them all. */
  identical?: { requests: ApprovalRef[]; note: ReactNode };
  /** Whether the approve and deny commands may answer too. */
  byKey?: boolean;
}

export function ApprovalAnswers({ requests, always = [], identical, byKey }: ApprovalAnswersProps) {
  const answer = useMutation({ mutationFn: send });
  const [choosingRules, setChoosingRules] = useState(false);
  const answering = answer.isPending || answer.isSuccess;
  const decide = (decision: AnswerApprovals["decision"], requests: ApprovalRef[]) =>
    onSingleClick(() => answer.mutate({ decision, requests }));
  const several = requests.length > 1;
  const buttons = useRef<HTMLDivElement>(null);
  const keyed = useInActiveTile() && byKey;
  useApprovalKeys(buttons, keyed && !answering ? (decision) => answer.mutate({ decision, requests }) : undefined);

  if (choosingRules) {
    return (
      <RulesForm
        agentId={requests[0]?.agent}
        suggested={always}
        error={answer.error}
        answering={answering}
        onSubmit={(rules) => answer.mutate({ decision: "approved", requests, always: rules })}
        onCancel={() => {
          setChoosingRules(false);
          answer.reset();
        }}
      />
    );
  }
  return (
    <>
      {/* It can appear at any moment, so its button is on the left, where no other was about to be pressed. */}
      {identical && (
        <div className="flex items-center gap-2.5 rounded-md bg-selected/60 p-1.5">
          <Button small disabled={answering} onClick={decide("approved", identical.requests)}>
            Allow for all {identical.requests.length}
          </Button>
          <p className="min-w-0 flex-1 text-small text-soft wrap-anywhere">{identical.note}</p>
        </div>
      )}
      <Problem error={answer.error} />
      <div
        ref={buttons}
        className="@container flex flex-wrap justify-end gap-2 *:@max-2xs:px-1.5 *:@max-2xs:text-small"
      >
        <Button disabled={answering} onClick={decide("denied", requests)}>
          {several ? `Deny all ${requests.length}` : "Deny"}
          {keyed && <Shortcut keys={approvalKeys.denied} className="@max-md:hidden" />}
        </Button>
        {always.length > 0 && (
          <Button disabled={answering} onClick={() => setChoosingRules(true)}>
            Always allow…
          </Button>
        )}
        <Button look="primary" disabled={answering} onClick={decide("approved", requests)}>
          {several ? `Allow for all ${requests.length}` : "Allow once"}
          {keyed && <Shortcut keys={approvalKeys.approved} className="text-on-accent! @max-md:hidden" />}
        </Button>
      </div>
    </>
  );
}

interface RulesFormProps {
  agentId: string | undefined;
  suggested: string[];
  error: unknown;
  answering: boolean;
  onSubmit: (rules: string[]) => void;
  onCancel: () => void;
}

function RulesForm({ agentId, suggested, error, answering, onSubmit, onCancel }: RulesFormProps) {
  const workspace = useWorkspace(useAgent(agentId)?.workspace ?? "");
  const [texts, setTexts] = useState(suggested);
  const rules = editedRules(texts);
  const ready = rules.length > 0 && !answering;
  return (
    <form
      aria-label="Always allow"
      className="space-y-2 border-t pt-2.5"
      onKeyDown={({ key }) => key === "Escape" && onCancel()}
      onSubmit={(event) => {
        event.preventDefault();
        if (ready) onSubmit(rules);
      }}
    >
      <p className="wrap-anywhere">Always allow, for every agent in {workspace?.name ?? "this workspace"}:</p>
      {texts.map((text, index) => (
        <input
          key={index}
          aria-label={`Rule ${index + 1}`}
          autoFocus={index === 0}
          spellCheck={false}
          placeholder="Left out"
          className="field font-mono text-small"
          value={text}
          onChange={(event) => setTexts(texts.with(index, event.target.value))}
        />
      ))}
      <Problem error={error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="min-w-40 flex-1 text-small text-faint">
          A star matches any text.{" "}
          <a href={href({ screen: "settings", tab: "safety" })} className="link">
            Your rules
          </a>
        </p>
        <div className="flex gap-2">
          {" "}
          <Button onClick={onCancel}>Cancel</Button>
          <Button
            type="submit"
            look="primary"
            disabled={!ready}
            onClick={(event) => event.detail > 1 && event.preventDefault()}
          >
            {rules.length > 1 ? `Add ${rules.length} rules and allow` : "Add rule and allow"}
          </Button>
        </div>
      </div>
    </form>
  );
}
