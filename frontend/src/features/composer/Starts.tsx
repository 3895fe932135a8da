import { openForgeSignIn, openSendForgeToken } from "@/state/forges";
import { describeStart, titleOf, useStarts } from "@/state/starts";
import { Button } from "@/ui/Button";
import { Problem, ProblemDetails } from "@/ui/Problem";
import { StatusIcon } from "@/ui/StatusIcon";
import { ApiError, type ErrorBody } from "@sdk";
import { useEffect, useState } from "react";
import { dismiss, giveBack, tryAgain, useReturned } from "./starting";

/** The agents that are being made, and those that could not be. */
export function Starts() {
  const { starts } = useStarts();
  return (
    <ul aria-label="Starting agents" aria-live="polite" className="space-y-2 not-empty:mt-4">
      {starts.toReversed().map((start) => (
        <li key={start.key} className="space-y-2 card px-3 py-2">
          <div className="flex items-center gap-2">
            <StatusIcon status={start.failure ? "failed" : "starting"} />
            <span dir="auto" className="flex-1 truncate text-left font-medium">
              {titleOf(start)}
            </span>
            <span className="flex-none text-small text-faint">{describeStart(start)}</span>
          </div>
          {start.failure && (
            <div className="space-y-2 pb-1 pl-[22px] text-soft">
              <ProblemDetails problem={start.failure} />
              <div className="flex gap-1.5 text-ink">
                <TokenRemedy failure={start.failure} onDone={() => tryAgain(start)} />
                <Button small onClick={() => tryAgain(start)}>
                  Try again
                </Button>
                <Button
                  small
                  title="Puts its text, images and choices back in the box"
                  onClick={() => void giveBack(start)}
                >
                  Edit
                </Button>
                <Button small look="quiet" onClick={() => dismiss(start)}>
                  Dismiss
                </Button>
              </div>
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

const clear = () => useReturned.setState({ failure: undefined });

/** Shows why a task came back, until a change to the task that may have mended it. */
export function Returned({ task }: { task: string }) {
  const { failure } = useReturned();
  const [first, setFirst] = useState({ failure, task });
  if (first.failure !== failure) setFirst({ failure, task });
  useEffect(() => {
    if (first.task !== task) clear();
  }, [first, task]);
  return (
    <div className="mb-2 empty:hidden">
      <Problem
        error={failure && new ApiError(failure)}
        action={failure && <TokenRemedy failure={failure} onDone={clear} />}
      />
    </div>
  );
}

/** For a start that failed for want of a forge's token, here or on its host. */
function TokenRemedy({ failure: { code, forge, host }, onDone }: { failure: ErrorBody; onDone: () => void }) {
  if (code === "forge_token_missing" && forge && host) {
    return (
      <Button small onClick={() => openSendForgeToken(host, forge, onDone)}>
        Send the token to {host}
      </Button>
    );
  }
  return (
    code === "forge_login" && (
      <Button small onClick={() => openForgeSignIn(forge, onDone)}>
        Sign in
      </Button>
    )
  );
}
