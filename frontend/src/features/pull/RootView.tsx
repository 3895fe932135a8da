import { openForgeSignIn } from "@/state/forges";
import { Link, webUrl } from "@/state/Link";
import { canPublish, pullLook } from "@/state/pullFacts";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Empty } from "@/ui/Empty";
import { Warnings } from "@/ui/Warnings";
import type { Agent, Publication, PullRequest } from "@sdk";
import { GitPullRequest, Unplug } from "lucide-react";
import { Activity, Threads } from "./Activity";
import { CIChecks } from "./CIChecks";
import { Faults } from "./Faults";
import { Heading } from "./Heading";
import { MergeDialog } from "./MergeDialog";
import { NextStep } from "./NextStep";
import { Part } from "./Part";
import { ProposalForm } from "./ProposalForm";
import { StageTrack } from "./StageTrack";
import { awaitsOpening, isOpen } from "./steps";
import { ToPush } from "./ToPush";
import { Unattended } from "./Unattended";
import { useProposals } from "./useProposals";
import { useSteps } from "./useSteps";

interface RootViewProps {
  agent: Agent;
  shown: boolean;
  publication: Publication;
  roots: Publication[];
  warnings?: string[];
  /** Whether the merge is being confirmed. */
  merging: boolean;
  setMerging: (merging: boolean) => void;
}

/** One root on its way from changes to a merged pull request. */
export function RootView({ agent, shown, publication, roots, warnings, merging, setMerging }: RootViewProps) {
  const { next, why, remote, repository, pullRequest, uncommitted, unpushed } = publication;
  const able = canPublish(agent);
  const proposing = able && awaitsOpening(publication);
  const drafts = useProposals(agent, shown && proposing);
  const actions = useSteps(agent, publication, roots, drafts.data, () => setMerging(true));
  const pull = proposing ? undefined : pullRequest;
  const where = { agent, publication };

  if (next === "nothing" && !pullRequest) {
    const again = (
      <Button busy={actions.busy} onClick={() => actions.run("nothing")}>
        Check again
      </Button>
    );
    return (
      <>
        <Faults {...where} actions={actions} />
        <div className="flex flex-1 items-center">
          <Empty
            icon={remote ? GitPullRequest : Unplug}
            title={remote ? "Nothing to publish" : "No remote"}
            action={!remote && again}
          >
            {why}
          </Empty>
        </div>
        {able && repository && <Unattended {...where} />}
      </>
    );
  }
  return (
    <>
      <Heading {...where} roots={roots} actions={actions} />
      <div className="sticky top-0 z-10 -mx-4 -my-2 bg-page px-4 py-2 [@container(height<420px)]:static">
        <NextStep {...where} roots={roots} actions={actions} />
      </div>
      <Faults {...where} actions={actions} />
      <Warnings warnings={warnings} />
      {pull && <StageTrack publication={publication} pull={pull} />}
      {proposing && <ProposalForm {...where} drafts={drafts} />}
      {able && uncommitted + unpushed > 0 && next !== "done" && <ToPush {...where} shown={shown} />}
      {proposing && pullRequest && <Earlier pull={pullRequest} />}
      {!repository && <UnknownForge link={webUrl(publication.link)} />}
      {pull && (
        <>
          <CIChecks {...where} pull={pull} />
          <Threads {...where} pull={pull} />
          <Activity {...where} pull={pull} />
        </>
      )}
      {able && repository && (!pull || isOpen(publication)) && <Unattended {...where} />}
      {merging && pull && <MergeDialog {...where} pull={pull} onClose={() => setMerging(false)} />}
    </>
  );
}

function Earlier({ pull }: { pull: PullRequest }) {
  const { label, Icon, colour } = pullLook(pull);
  return (
    <p className="flex items-center gap-2 text-soft">
      <Icon className={colour} />
      <span className="truncate">
        {label} before:{" "}
        <Link href={webUrl(pull.url)} className="link">
          {pull.title} #{pull.number}
        </Link>
      </span>
    </p>
  );
}

function UnknownForge({ link }: { link: string }) {
  return (
    <Part title="On another forge">
      {link && <Copyable text={link} label="Copy git’s link" />}
      <p className="text-soft">
        {link ? "Git printed that at the last push." : "If git prints a link when it pushes, that is shown here."}{" "}
        Spinney opens and follows pull requests on GitHub, Gitea and Forgejo. If this is one of them, add it.
      </p>
      <Button small onClick={() => openForgeSignIn()}>
        Add its forge…
      </Button>
    </Part>
  );
}
