import { openAutopilot } from "@/state/autopilot";
import { openLink, webUrl } from "@/state/Link";
import { usePublishForm } from "@/state/publishForm";
import { canPublish, isOnAutopilot } from "@/state/pullFacts";
import { Button, onSingleClick } from "@/ui/Button";
import { Message } from "@/ui/Message";
import type { Agent, Publication } from "@sdk";
import clsx from "clsx";
import { Navigation, SquareArrowOutUpRight } from "lucide-react";
import { describeStep, isAllDone, isOpen, steps, wordingOf, type Step } from "./steps";
import { tones } from "./tones";
import type { Steps } from "./useSteps";

/** Those that autopilot takes by itself. */
const flown: Step[] = ["open", "push", "pull", "update", "resolve_conflict", "fix_ci", "address_comments"];

interface NextStepProps {
  agent: Agent;
  publication: Publication;
  roots: Publication[];
  actions: Steps;
}

/** How things stand, and the one button that moves them on. It is one element throughout, so it keeps the focus. */
export function NextStep({ agent, publication, roots, actions }: NextStepProps) {
  const { next, why, pullRequest, repository, link } = publication;
  const wording = describeStep(agent, publication, roots, usePublishForm(agent.id).draft);
  const { Icon, text, wash } = tones[wording.tone];
  const { doing, busy, run } = actions;
  const page = webUrl(pullRequest?.url ?? link);
  const canArchive = pullRequest && !agent.archived && isAllDone(roots);
  const piloted = isOnAutopilot(agent) && flown.includes(next);

  let button = { ...wording, run: () => run(next) };
  if (next === "done" && !canArchive) {
    const label = pullRequest ? "View in the browser" : "Open git’s link";
    button = page
      ? { ...wording, label, icon: SquareArrowOutUpRight, run: () => openLink(page) }
      : { ...steps.wait, run: () => run("wait") };
  } else if (piloted) button = { ...steps.wait, run: () => run("wait") };
  const calm = button.label === steps.wait.label || (next === "done" && pullRequest !== undefined);
  const mayFly = repository && canPublish(agent) && !isOnAutopilot(agent) && (next === "open" || isOpen(publication));
  return (
    <section aria-label="Next step" className="flex flex-wrap items-center gap-x-4 gap-y-2.5 card p-3">
      <div className="flex min-w-0 flex-[999_1_230px] items-center gap-3">
        <span className={clsx("grid size-9 flex-none place-items-center rounded-full", wash, text)}>
          <Icon className="size-[18px]" />
        </span>
        <div aria-live="polite" className="min-w-0">
          <h3 className="font-semibold">{wording.heading}</h3>
          <p className="text-small text-pretty text-soft wrap-anywhere">
            <Message text={why} />
            {piloted && " Autopilot is seeing to it."}
          </p>
        </div>
      </div>
      <div className="flex flex-auto flex-wrap justify-end gap-1.5">
        {mayFly && !["merge", "sign_in", "nothing"].includes(next) && (
          <Button
            icon={Navigation}
            title="Have the agent fix CI, comments and conflicts until it can be merged"
            onClick={() => void openAutopilot(agent)}
          >
            Autopilot…
          </Button>
        )}
        <Button look={calm ? "plain" : "primary"} icon={button.icon} busy={busy} onClick={onSingleClick(button.run)}>
          {doing ? wordingOf(doing).doing : button.label}
        </Button>
      </div>
    </section>
  );
}
