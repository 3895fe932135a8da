import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { stepTitle } from "@/state/plans";
import { Button, onSingleClick } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { count } from "@/ui/format";
import { GrowingField } from "@/ui/GrowingField";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { FilePath } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import type { AnswerStep, Plan, Step } from "@sdk";
import { useState } from "react";
import { dependantsOf } from "./stages";
import { usePlanCall } from "./usePlanCall";
import { needsAnswer } from "./wording";

interface StepProps {
  plan: Plan;
  step: Step;
  /** The button that was pressed goes with the answer, so this gives the focus a new place. */
  onAnswered: () => void;
}

function useAnswer({ plan, step, onAnswered }: StepProps) {
  const { call, ...state } = usePlanCall(plan.agent, onAnswered);
  return { ...state, answer: (answer: AnswerStep) => call(() => api().answerStep(plan.agent, step.id, answer)) };
}

/** The ways on from a step that is held or has failed, and Skip for any that is unfinished. */
export function StepActions(props: StepProps) {
  const { plan, step } = props;
  const { answer, busy, error } = useAnswer(props);
  const [asking, setAsking] = useState<"retry" | "skip">();
  if (plan.state === "draft" || step.state === "merged" || step.state === "merging") return null;
  if (step.state === "skipped") {
    return (
      <div className="space-y-2">
        <Problem error={error} />
        <Button small busy={busy} onClick={onSingleClick(() => answer({ action: "retry" }))}>
          Run it after all
        </Button>
      </div>
    );
  }

  const { agent } = step;
  const outside = step.state === "held" && step.hold === "ownership" ? (step.outside ?? []) : [];
  const awaitsApproval = step.state === "held" && step.hold === "approval";
  const allow = (paths: string[]) => onSingleClick(() => answer({ action: "allow", paths }));
  const asked = { ...props, onClose: () => setAsking(undefined) };
  return (
    <div className="space-y-2 text-ink">
      {outside.length > 0 && (
        <ul
          aria-label="Paths that it does not own"
          className="max-h-28 divide-y overflow-y-auto rounded-md border bg-page"
        >
          {outside.map((path) => (
            <li key={path} className="flex items-center justify-between gap-2 p-1 pl-2.5">
              <FilePath path={path} />
              <Button
                small
                look={outside.length === 1 ? "primary" : "plain"}
                aria-label={`Allow this path: ${path}`}
                busy={busy}
                onClick={allow([path])}
              >
                Allow this path
              </Button>
            </li>
          ))}
        </ul>
      )}
      <Problem error={error} />
      <div className="flex flex-wrap gap-1.5">
        {outside.length > 1 && (
          <Button small look="primary" busy={busy} onClick={allow(outside)}>
            Allow all {outside.length}
          </Button>
        )}
        {awaitsApproval && (
          <Button small look="primary" busy={busy} onClick={onSingleClick(() => answer({ action: "approve" }))}>
            Approve and merge
          </Button>
        )}
        {needsAnswer(step) && (
          <Button
            small
            look={awaitsApproval || outside.length > 0 ? "plain" : "primary"}
            onClick={() => setAsking("retry")}
          >
            {awaitsApproval ? "Ask for changes…" : "Retry…"}
          </Button>
        )}
        {step.state === "held" && step.hold === "checks" && (
          <Button small busy={busy} onClick={onSingleClick(() => answer({ action: "approve" }))}>
            Merge anyway
          </Button>
        )}
        {needsAnswer(step) && agent && step.files > 0 && (
          <Button small onClick={() => showPanel(agent, "changes")}>
            Review {count(step.files, "file")}
          </Button>
        )}
        <Button small onClick={() => setAsking("skip")}>
          Skip…
        </Button>
      </div>
      {asking === "retry" && <RetryDialog {...asked} />}
      {asking === "skip" && <SkipDialog {...asked} />}
    </div>
  );
}

interface AskedProps extends StepProps {
  onClose: () => void;
}

function useDialogAnswer({ onClose, onAnswered, ...props }: AskedProps) {
  return useAnswer({
    ...props,
    onAnswered: () => {
      onClose();
      setTimeout(onAnswered, 0); // until the dialog has gone, it keeps the focus in itself
    },
  });
}

function RetryDialog(props: AskedProps) {
  const { step, onClose } = props;
  const { answer, busy, error } = useDialogAnswer(props);
  const [message, setMessage] = useState("");
  const [fresh, setFresh] = useState(false);
  const asksForChanges = step.state === "held" && step.hold === "approval";
  return (
    <Dialog
      title={`${asksForChanges ? "Ask for changes to" : "Retry"} “${stepTitle(step)}”`}
      description={
        step.agent ? "Its subagent gets another turn, with the files as it left them." : "It is started again."
      }
      busy={busy}
      onClose={onClose}
      onSubmit={() => answer({ action: "retry", message: message.trim(), fresh })}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" busy={busy} disabled={asksForChanges && !message.trim()}>
            {asksForChanges ? "Send back" : "Retry"}
          </Button>
        </>
      }
    >
      <GrowingField
        aria-label="Message"
        placeholder={
          asksForChanges ? "What should change?" : "What should it do differently? You can leave this empty."
        }
        rows={3}
        className="field max-h-48"
        value={message}
        onChange={(event) => setMessage(event.target.value)}
      />
      {step.agent && (
        <LabelledCheckbox
          label="Start afresh"
          detail="A new subagent starts from what has been merged so far."
          checked={fresh}
          onChange={setFresh}
        />
      )}
      <Problem error={error} />
    </Dialog>
  );
}

function SkipDialog(props: AskedProps) {
  const { plan, step, onClose } = props;
  const { answer, busy, error } = useDialogAnswer(props);
  const dependants = dependantsOf(plan.steps, step.id).size;
  const effect = dependants > 0 ? ` The plan runs ${count(dependants, "later step")} without its result.` : "";
  return (
    <Dialog
      title={`Skip “${stepTitle(step)}”?`}
      description={`${step.agent ? "Nothing of its work is merged." : "It will not run."}${effect}`}
      busy={busy}
      onClose={onClose}
      onSubmit={() => answer({ action: "skip" })}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" busy={busy}>
            Skip step
          </Button>
        </>
      }
    >
      <Problem error={error} />
    </Dialog>
  );
}
