import { useAgent } from "@/state/agents";
import { hasPullRequest, openAttach, saveArtifact, useArtifacts, viewArtifact } from "@/state/artifacts/artifacts";
import { kindOf, sizeOf } from "@/state/artifacts/facts";
import { ArtifactVideo, useImage, useTextEnd, type ArtifactProps } from "@/state/artifacts/media";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Empty, Loading } from "@/ui/Empty";
import { formatBytes } from "@/ui/format";
import { Drawn } from "@/ui/Pictures";
import { Problem } from "@/ui/Problem";
import clsx from "clsx";
import { ChevronLeft, ChevronRight, Download, File, GitPullRequest } from "lucide-react";
import { useState, type KeyboardEvent } from "react";

const imagePx = 8000;
const textBytes = 512 << 10;

export function Viewer({ onClose, ...shown }: ArtifactProps & { onClose: () => void }) {
  const { agentId, artifact } = shown;
  const all = useArtifacts(agentId).data ?? [];
  const at = all.findIndex(({ id }) => id === artifact.id);
  const attachable = hasPullRequest(useAgent(agentId));
  const step = (by: number) => viewArtifact(agentId, all.at((at + by) % all.length) ?? artifact);
  const onKeyDown = ({ key, target }: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    // A player and a zoomed image have their own use for the arrows.
    if (by && target instanceof Element && !target.matches("video, [aria-pressed=true]")) step(by);
  };
  const Content = { image: Picture, video: Player, text: Text, file: NoPreview }[kindOf(artifact)];
  return (
    <div className="contents" onKeyDown={onKeyDown}>
      <Dialog
        full
        title={artifact.name}
        description={[artifact.caption, `Turn ${artifact.turn}`, sizeOf(artifact)].filter(Boolean).join(" · ")}
        onClose={onClose}
        actions={
          <>
            {all.length > 1 && (
              <div className="mr-auto flex items-center gap-2 text-soft">
                <Button icon={ChevronLeft} aria-label="Previous" onClick={() => step(-1)} />
                <Button icon={ChevronRight} aria-label="Next" onClick={() => step(1)} />
                {at + 1} of {all.length}
              </div>
            )}
            {attachable && (
              <Button icon={GitPullRequest} onClick={() => openAttach(agentId, [artifact.id])}>
                Attach to pull request…
              </Button>
            )}
            <Button icon={Download} onClick={() => saveArtifact(agentId, artifact)}>
              Save as…
            </Button>
            <Button autoFocus onClick={onClose}>
              Done
            </Button>
          </>
        }
      >
        <div className="flex h-[calc(92vh-160px)] items-center justify-center overflow-hidden rounded-md border bg-inset">
          <Content key={artifact.id} {...shown} />
        </div>
      </Dialog>
    </div>
  );
}

function Picture(props: ArtifactProps) {
  const { data, error, refetch } = useImage(props, imagePx);
  const [zoomed, setZoomed] = useState(false);
  if (error) return <Problem error={error} onRetry={() => void refetch()} />;
  if (!data) return <Loading label="Loading the image" />;
  return (
    <div className="flex size-full overflow-auto">
      <button
        type="button"
        aria-label={`Actual size, ${data.width} × ${data.height} pixels`}
        aria-pressed={zoomed}
        className={clsx("-outline-offset-2", zoomed ? "m-auto flex-none cursor-zoom-out" : "size-full cursor-zoom-in")}
        onClick={() => setZoomed(!zoomed)}
      >
        <Drawn source={data} name={props.artifact.name} className={zoomed ? "" : "size-full object-scale-down"} />
      </button>
    </div>
  );
}

function Player(props: ArtifactProps) {
  return <ArtifactVideo {...props} eager />;
}

function Text(props: ArtifactProps) {
  const { data, error, refetch } = useTextEnd(props, textBytes);
  if (error) return <Problem error={error} onRetry={() => void refetch()} />;
  if (!data) return <Loading label="Loading the text" />;
  return (
    <div className="flex size-full flex-col">
      {data.cut && (
        <p className="border-b px-3 py-1.5 text-soft">
          This is its last {formatBytes(textBytes)}. Save it to read the rest.
        </p>
      )}
      <pre
        role="group"
        aria-label={`Text of ${props.artifact.name}`}
        tabIndex={0}
        className="flex-1 overflow-auto px-3 py-2 text-small whitespace-pre-wrap -outline-offset-2"
      >
        {data.text}
      </pre>
    </div>
  );
}

function NoPreview() {
  return (
    <Empty icon={File} title="No preview">
      Spinney shows images, videos and text. Save this file to open it in another program.
    </Empty>
  );
}
