import { api } from "@/state/connection";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { formatWhen } from "@/ui/format";
import { Popover } from "@/ui/Popover";
import { ProblemDetails } from "@/ui/Problem";
import { parseWhen } from "@/ui/when";
import type { Agent, Pause } from "@sdk";
import { Clock, CirclePause, CloudOff } from "lucide-react";
import { useEffect, useState } from "react";
import { useStep } from "./useStep";

/** A usage limit or an outage ended the turn, or the agent is set to continue by itself. */
export function ProviderPause({ agent, pause, onSwitch }: { agent: Agent; pause: Pause; onSwitch: () => void }) {
  const { id, error: cause } = agent;
  const { reason, resumeAt } = pause;
  const { take, busy, error } = useStep();
  const resetAt = useWhileAhead(cause?.retryAt);
  const continueAt = (time: string) => take(() => api().continueLater(id, time));
  const [icon, what] =
    reason === "outage" ? [CloudOff, "The provider is down"] : [CirclePause, "A usage limit was reached"];
  const offersReset = resetAt && !resumeAt;
  return (
    <Banner
      label="Paused"
      calm={resumeAt !== undefined}
      icon={resumeAt ? Clock : icon}
      title={resumeAt ? `Continues by itself ${formatWhen(resumeAt)}` : what}
      error={error}
      actions={
        <>
          <Button look="quiet" title="Continue with another harness or model" onClick={onSwitch}>
            Switch…
          </Button>
          <LaterButton label={resumeAt ? "Change time…" : "Later…"} onChoose={continueAt} />
          {resumeAt && (
            <Button busy={busy} onClick={() => take(() => api().stopAgent(id))}>
              Call it off
            </Button>
          )}
          <Button
            look={offersReset || resumeAt ? "plain" : "primary"}
            busy={busy}
            onClick={() => take(() => api().continueAgent(id))}
          >
            Continue now
          </Button>
          {offersReset && (
            <Button look="primary" busy={busy} title="When the limit lifts" onClick={() => continueAt(resetAt)}>
              Continue {formatWhen(resetAt)}
            </Button>
          )}
        </>
      }
    >
      {cause ? <ProblemDetails problem={cause} /> : <p>Its conversation, files and queue are kept.</p>}
    </Banner>
  );
}

/** The time, until it has come. */
function useWhileAhead(time: string | undefined): string | undefined {
  const [now, setNow] = useState(Date.now);
  const due = Date.parse(time ?? "");
  useEffect(() => {
    if (!(due > now)) return;
    // A longer delay would overflow, and fire at once.
    const timer = setTimeout(() => setNow(Date.now()), Math.min(due - Date.now(), 2 ** 30));
    return () => clearTimeout(timer);
  }, [due, now]);
  return due > now ? time : undefined;
}

function LaterButton({ label, onChoose }: { label: string; onChoose: (time: string) => void }) {
  const [open, setOpen] = useState(false);
  const [text, setText] = useState("30m");
  const time = parseWhen(text, new Date())?.toISOString();
  return (
    <Popover
      label="Continue later"
      className="w-64 p-3"
      open={open}
      onOpenChange={setOpen}
      trigger={<Button look="quiet">{label}</Button>}
    >
      <form
        className="space-y-2"
        onSubmit={(event) => {
          event.preventDefault();
          const chosen = parseWhen(text, new Date());
          if (!chosen) return;
          setOpen(false);
          onChoose(chosen.toISOString());
        }}
      >
        <Field label="When" value={text} onChange={setText} />
        <p className="text-small text-faint">A time, such as 17:30 or 5pm, or a wait, such as 45m or 2h.</p>
        <Button type="submit" look="primary" className="w-full" disabled={!time}>
          Continue {time ? formatWhen(time) : "later"}
        </Button>
      </form>
    </Popover>
  );
}
