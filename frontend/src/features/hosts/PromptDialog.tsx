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

/** A link is also made in the background, and what is typed next must not go to ssh as a password. */
function isTypingElsewhere(): boolean {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || focused.closest("[role=dialog]")) return false;
  const hasText = (focused instanceof HTMLTextAreaElement || focused instanceof HTMLInputElement) && focused.value;
  return Boolean(hasText) || focused.isContentEditable || focused.closest("[data-terminal]") !== null;
}

/** One of ssh's own questions. It waits to one side while the user is typing. */
export function PromptDialog({ prompt: { id, host, kind, text } }: { prompt: HostPrompt }) {
  const [secret, setSecret] = useState("");
  const [aside, setAside] = useState(isTypingElsewhere);
  const answer = useMutation({
    mutationFn: (given: AnswerHostPrompt) => api().answerHostPrompt(id, given),
    onSettled: refreshHosts,
    gcTime: 0,
  });
  const decline = () => answer.mutate({ accept: false });
  if (aside) {
    return (
      <div
        role="alert"
        className="fixed top-2 left-1/2 z-30 -translate-x-1/2 flex items-center gap-3 card py-2 pr-2 pl-3 shadow-float"
      >
        ssh is asking about {host}
        <Button small look="primary" onClick={() => setAside(false)}>
          Answer…
        </Button>
      </div>
    );
  }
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
