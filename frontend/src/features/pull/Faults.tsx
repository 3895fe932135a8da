import { ForgeProblem } from "@/state/ForgeProblem";
import { changePublishForm } from "@/state/publishForm";
import { Age } from "@/ui/Age";
import { ApiError, asApiError, type Agent, type Publication } from "@sdk";
import { useEffect, useRef } from "react";
import type { Steps } from "./useSteps";

/** Why the last click failed, and why what is shown may be out of date. */
export function Faults({ agent, publication, actions }: { agent: Agent; publication: Publication; actions: Steps }) {
  const { error, readAt, pullRequest, next } = publication;
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (actions.error) frame.current?.scrollIntoView({ block: "nearest" });
  }, [actions.error]);
  const toFork = () => {
    changePublishForm(agent.id, { fork: true });
    actions.retry();
  };
  const repeated = actions.error && asApiError(actions.error).code === error?.code;
  const age = readAt && pullRequest && (
    <p className="text-small text-soft">
      Below is the last reading, from <Age inSentence time={readAt} />.
    </p>
  );
  return (
    <div ref={frame} className="scroll-mt-36 space-y-2 empty:hidden">
      <ForgeProblem
        agent={agent}
        publication={publication}
        error={actions.error}
        onRetry={actions.retry}
        remedies={{ fork: toFork, pull: () => actions.run("pull") }}
      >
        {repeated && age}
      </ForgeProblem>
      {/* The next step gives that reason itself. */}
      {next === "sign_in" && !repeated && age}
      {error && !repeated && next !== "sign_in" && (
        <ForgeProblem
          standing
          agent={agent}
          publication={publication}
          error={new ApiError(error)}
          onRetry={() => actions.run("wait")}
        >
          {age}
        </ForgeProblem>
      )}
    </div>
  );
}
