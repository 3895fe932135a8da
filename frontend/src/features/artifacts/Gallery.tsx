import { useAgent } from "@/state/agents";
import { hasPullRequest, openAttach, useArtifacts, viewArtifact } from "@/state/artifacts/artifacts";
import { kindIcons, kindOf, sizeOf } from "@/state/artifacts/facts";
import { ArtifactImage, type ArtifactProps } from "@/state/artifacts/media";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog } from "@/ui/Dialog";
import { Empty, Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { Problem } from "@/ui/Problem";
import { GitPullRequest, Images } from "lucide-react";
import { useState, type ReactNode } from "react";

const maxAttached = 20;
/** Each image that is drawn is read whole. */
const pageSize = 24;
const thumbnailPx = 400;

export function Gallery({ agentId, onClose }: { agentId: string; onClose: () => void }) {
  const agent = useAgent(agentId);
  const { data, error, isPending, refetch } = useArtifacts(agentId);
  const [chosen, setChosen] = useState<string[]>([]);
  const [drawn, setDrawn] = useState(pageSize);
  const artifacts = data?.toReversed() ?? [];
  const attachable = hasPullRequest(agent);
  const choose = (id: string, on: boolean) => setChosen(on ? [...chosen, id] : chosen.filter((other) => other !== id));
  return (
    <Dialog
      wide
      title="Artifacts"
      description={`What “${agent?.title ?? agentId}” saved to show its work, newest first.`}
      onClose={onClose}
      actions={
        <>
          {artifacts.length > 0 && (
            <>
              <p role="status" className="mr-auto self-center text-soft">
                {attachable ? describeChoice(chosen.length) : "Open a pull request to attach them to it."}
              </p>
              <Button
                look="primary"
                icon={GitPullRequest}
                disabled={chosen.length === 0 || chosen.length > maxAttached}
                onClick={() => openAttach(agentId, chosen)}
              >
                Attach to pull request…
              </Button>
            </>
          )}
          <Button onClick={onClose}>Done</Button>
        </>
      }
    >
      <Problem error={error} onRetry={() => void refetch()} />
      {isPending && <Loading label="Loading the artifacts" />}
      {data?.length === 0 && (
        <Empty icon={Images} title="No artifacts yet">
          Ask the agent for a screenshot, a recording or a log. What it puts in <code>$SPINNEY_ARTIFACTS</code> appears
          here.
        </Empty>
      )}
      <ul aria-label="Artifacts" className="grid grid-cols-3 gap-3 empty:hidden">
        {artifacts.slice(0, drawn).map((artifact) => (
          <Tile key={artifact.id} agentId={agentId} artifact={artifact}>
            {attachable && (
              <Checkbox
                label={`Choose ${artifact.name}`}
                checked={chosen.includes(artifact.id)}
                onChange={(on) => choose(artifact.id, on)}
              />
            )}
          </Tile>
        ))}
      </ul>
      {artifacts.length > drawn && <Button onClick={() => setDrawn(drawn + pageSize)}>Show older ones</Button>}
    </Dialog>
  );
}

function describeChoice(chosen: number): string {
  if (chosen > maxAttached) return `A comment takes at most ${maxAttached}.`;
  return chosen === 0 ? "Choose the ones to attach." : `${count(chosen, "artifact")} chosen`;
}

function Tile({ children, ...shown }: ArtifactProps & { children: ReactNode }) {
  const { name, caption, turn } = shown.artifact;
  const kind = kindOf(shown.artifact);
  const Icon = kindIcons[kind];
  return (
    <li className="overflow-hidden rounded-lg border hover:border-line-strong">
      <button
        type="button"
        aria-label={`Open ${name}`}
        title={caption}
        className="flex h-28 w-full items-center justify-center border-b bg-inset -outline-offset-2"
        onClick={() => viewArtifact(shown.agentId, shown.artifact)}
      >
        {kind === "image" ? (
          <ArtifactImage {...shown} longestSide={thumbnailPx} className="size-full object-cover object-top" />
        ) : (
          <Icon className="size-7 text-faint" strokeWidth={1.25} />
        )}
      </button>
      <div className="flex items-center py-1.5 pr-1.5 pl-2.5">
        <div className="min-w-0 flex-1">
          <p title={name} className="truncate font-medium">
            <bdi>{name}</bdi>
          </p>
          <p className="text-small text-faint">
            Turn {turn} · {sizeOf(shown.artifact)}
          </p>
        </div>
        {children}
      </div>
    </li>
  );
}
