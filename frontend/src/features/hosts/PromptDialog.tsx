import { api } from "@/state/connection";
import { refreshHosts } from "@/state/hosts";
import { Button, onSingleClick } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Problem } from "@/ui/Problem";
import type { AnswerHostPrompt, HostPrompt } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

const descriptions: Record<HostPrompt["kind"], string> = {
  secret: "Your answer goes to ssh, and is kept nowhere.",
  confirm: "If it shows a fingerprint, compare that with the machine’s own before you accept.",
  notice: "This closes by itself once that is done.",
};

/** One of ssh's own questions. It may appear while the user types elsewhere, so no stray key accepts it. */
export function PromptDialog({ prompt: { id, host, kind, text } }: { prompt: HostPrompt }) {
  const [secret, setSecret] = useState("");
  const answer = useMutation({
    mutationFn: (given: AnswerHostPrompt) => api().answerHostPrompt(id, given),
    onSettled: refreshHosts,
    gcTime: 0,
  });
  const decline = () => answer.mutate({ accept: false });
  const actions = (
    <>
      <Button onClick={decline}>{kind === "confirm" ? "No" : "Cancel"}</Button>
      {kind === "confirm" && (
        <Button look="primary" busy={answer.isPending} onClick={onSingleClick(() => answer.mutate({ accept: true }))}>
          Yes, connect
        </Button>
      )}
      {kind === "secret" && (
        <Button type="submit" look="primary" busy={answer.isPending}>
          Answer
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={`ssh is asking about ${host}`}
      description={descriptions[kind]}
      actions={actions}
      busy
      onClose={decline}
      onSubmit={() => kind === "secret" && answer.mutate({ accept: true, secret })}
    >
      <pre className="command-box">{text}</pre>
      {kind === "secret" && <Field type="password" label="Your answer" value={secret} onChange={setSecret} />}
      <Problem error={answer.error} />
    </Dialog>
  );
}
