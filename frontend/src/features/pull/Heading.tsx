import { openForgeSignIn } from "@/state/forges";
import { Link, openLink, webUrl } from "@/state/Link";
import { usePublishForm } from "@/state/publishForm";
import { canPublish, pullLook } from "@/state/pullFacts";
import { IconButton } from "@/ui/Button";
import { copyText } from "@/ui/Copy";
import { Menu, type MenuAction } from "@/ui/Menu";
import type { Agent, Publication } from "@sdk";
import clsx from "clsx";
import { ArrowRight, Ellipsis, KeyRound, Link2, RefreshCw, SquareArrowOutUpRight } from "lucide-react";
import { awaitsOpening, otherSteps } from "./steps";
import type { Steps } from "./useSteps";

interface HeadingProps {
  agent: Agent;
  publication: Publication;
  roots: Publication[];
  actions: Steps;
}

/** What the pull request is, or would be, and all that can be done to it besides the next step. */
export function Heading({ agent, publication, roots, actions }: HeadingProps) {
  const { root, branch, base, repository, remote } = publication;
  const pull = awaitsOpening(publication) ? undefined : publication.pullRequest;
  const chosenBase = usePublishForm(agent.id).edits?.[root]?.base?.trim();
  const url = webUrl(pull?.url);
  const look = pull && pullLook(pull);
  const fromFork = pull?.headRepository && pull.headRepository !== pull.repository.name;
  const head = pull ? (fromFork ? `${pull.headRepository.split("/")[0] ?? ""}:${pull.head}` : pull.head) : branch;
  const groups = (): MenuAction[][] =>
    [
      (canPublish(agent) ? otherSteps(agent, publication, roots) : []).map(({ action, ...item }) => ({
        ...item,
        run: () => actions.run(action),
      })),
      [
        ...(url ? [{ label: "Copy link", icon: Link2, run: () => copyText("link", url) }] : []),
        {
          label: repository ? "Use another token…" : "Add its forge…",
          icon: KeyRound,
          run: () => openForgeSignIn(repository?.forge),
        },
      ],
    ].filter((group) => group.length > 0);
  return (
    <header className="space-y-2">
      <div className="flex items-start gap-0.5">
        <h2 dir="auto" className="min-w-0 flex-1 py-[3px] pr-2 text-[16px]/[22px] font-semibold wrap-anywhere">
          {pull?.title ?? (repository ? "New pull request" : "The agent’s branch")}{" "}
          {pull && (
            <Link href={url} className="font-normal text-faint tabular-nums hover:text-ink hover:underline">
              #{pull.number}
            </Link>
          )}
        </h2>
        <IconButton
          icon={RefreshCw}
          label="Refresh"
          className={clsx(actions.doing === "wait" && "opacity-45")}
          onClick={() => actions.run("wait")}
        />
        {url && <IconButton icon={SquareArrowOutUpRight} label="Open in the browser" onClick={() => openLink(url)} />}
        <Menu groups={groups}>
          <IconButton icon={Ellipsis} label="Pull request actions" className="-mr-1.5" />
        </Menu>
      </div>
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1.5 text-small text-faint">
        {look && (
          <span
            className={clsx(
              "flex h-[22px] items-center gap-1 rounded-full bg-current/8 px-2 font-medium inset-ring inset-ring-current/25",
              look.colour,
            )}
          >
            <look.Icon className="size-3" />
            {look.label}
          </span>
        )}
        <span className="flex max-w-full items-center gap-1">
          <Branch name={head || "detached HEAD"} />
          {repository && (
            <>
              <ArrowRight role="img" aria-label="into" className="size-3" />
              <Branch name={pull?.base ?? (chosenBase || base)} />
            </>
          )}
        </span>
        <bdi title={repository?.forge ?? remote} className="truncate">
          {[repository?.name ?? remote, pull?.author].filter(Boolean).join(" · by ")}
        </bdi>
      </div>
    </header>
  );
}

function Branch({ name }: { name: string }) {
  return (
    <code title={name} className="min-w-12 truncate rounded bg-selected px-1.5 text-center text-tiny/5 text-soft">
      {name}
    </code>
  );
}
