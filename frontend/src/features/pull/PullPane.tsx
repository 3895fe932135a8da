import { ForgeProblem } from "@/state/ForgeProblem";
import { usePanelRequest, type PaneProps } from "@/state/panels";
import { usePublications } from "@/state/pulls";
import { Empty, Loading } from "@/ui/Empty";
import { asApiError } from "@sdk";
import { GitPullRequest } from "lucide-react";
import { useRef, useState } from "react";
import { Roots } from "./Roots";
import { RootView } from "./RootView";
import { firstRoot, isOpen } from "./steps";

export default function PullPane({ agent, shown }: PaneProps) {
  return <Publications key={agent.id} agent={agent} shown={shown} />;
}

function Publications({ agent, shown }: PaneProps) {
  const { data, error, refetch } = usePublications(agent, shown && agent.checkouts.length > 0);
  const roots = data?.roots ?? [];
  const [chosen, choose] = useState<string>();
  const publication = roots.find(({ root }) => root === chosen) ?? firstRoot(roots);
  // Once shown, a root stays: the pane must not move on to another under the pointer.
  if (publication && publication.root !== chosen) choose(publication.root);
  const [merging, setMerging] = useState(false);

  const scroller = useRef<HTMLDivElement>(null);
  usePanelRequest(
    agent.id,
    "pull",
    shown && (data ?? error)
      ? ({ action, root }) => {
          const ready = roots.find(({ next }) => next === "merge") ?? roots.find(isOpen);
          const wanted = action === "merge" ? ready?.root : root;
          if (wanted) choose(wanted);
          setMerging(action === "merge" && ready !== undefined);
          scroller.current?.focus({ preventScroll: true });
        }
      : undefined,
  );

  // The window has a banner for a daemon that is unreachable.
  const problem = data && error && asApiError(error).code === "unreachable" ? undefined : error;
  return (
    <>
      {publication && roots.length > 1 && (
        <Roots agent={agent} roots={roots} chosen={publication.root} onChoose={choose} />
      )}
      <div ref={scroller} tabIndex={-1} className="min-h-0 flex-1 overflow-y-auto outline-none [container-type:size]">
        <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-4 px-4 pt-3 pb-5">
          <ForgeProblem agent={agent} error={problem} onRetry={() => void refetch()} />
          {publication && (
            <RootView
              key={publication.root}
              agent={agent}
              shown={shown}
              publication={publication}
              roots={roots}
              warnings={data?.warnings}
              merging={merging}
              setMerging={setMerging}
            />
          )}
          {!data && !error && <Loading label="Loading the pull request" />}
          {data && !publication && (
            <Empty icon={GitPullRequest} title="Nothing to publish">
              {data.warnings?.join(" ") ?? "None of the agent’s folders is in a repository."}
            </Empty>
          )}
        </div>
      </div>
    </>
  );
}
