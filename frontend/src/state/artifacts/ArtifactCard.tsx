import { IconButton } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { Download, GitPullRequest, LayoutGrid, Maximize2 } from "lucide-react";
import { useAgents } from "@/state/agents";
import { hasPullRequest, openArtifacts, openAttach, saveArtifact, viewArtifact } from "./artifacts";
import { kindIcons, kindOf, sizeOf } from "./facts";
import { ArtifactImage, ArtifactVideo, useTextEnd, type ArtifactProps } from "./media";

const imagePx = 1200;
const textBytes = 4 << 10;
const textLines = 6;

/** An artifact in the conversation. A picture's place has one height, so that nothing moves once it has loaded. */
export function ArtifactCard(props: ArtifactProps) {
  const { agentId, artifact } = props;
  const { id, name, caption } = artifact;
  const attachable = useAgents(({ byId }) => hasPullRequest(byId.get(agentId)?.agent));
  const kind = kindOf(artifact);
  const Icon = kindIcons[kind];
  const view = () => viewArtifact(agentId, artifact);
  const stage = "flex h-64 w-full items-center justify-center border-b bg-inset";
  return (
    <figure aria-label={name} className="my-2 overflow-hidden card">
      {kind === "image" && (
        <button
          type="button"
          aria-label={`Enlarge ${name}`}
          className={`${stage} cursor-zoom-in -outline-offset-2`}
          onClick={view}
        >
          <ArtifactImage {...props} longestSide={imagePx} className="size-full object-scale-down" />
        </button>
      )}
      {kind === "video" && (
        <div className={stage}>
          <ArtifactVideo {...props} />
        </div>
      )}
      {kind === "text" && <LastLines {...props} />}
      <figcaption className="py-1.5 pr-1.5 pl-3">
        <div className="flex items-center gap-0.5">
          <Icon className="mr-1.5 text-faint" />
          <bdi title={name} className="truncate font-medium">
            {name}
          </bdi>
          <span className="mr-auto flex-none pl-1.5 text-small text-faint">{sizeOf(artifact)}</span>
          {kind !== "file" && <IconButton small icon={Maximize2} label="Open" onClick={view} />}
          <IconButton small icon={Download} label="Save as…" onClick={() => saveArtifact(agentId, artifact)} />
          {attachable && (
            <IconButton
              small
              icon={GitPullRequest}
              label="Attach to pull request…"
              onClick={() => openAttach(agentId, [id])}
            />
          )}
          <IconButton small icon={LayoutGrid} label="All artifacts" onClick={() => openArtifacts(agentId)} />
        </div>
        {caption && (
          <p dir="auto" className="pr-1.5 pb-0.5 pl-[22px] text-soft wrap-anywhere">
            {caption}
          </p>
        )}
      </figcaption>
    </figure>
  );
}

function LastLines(props: ArtifactProps) {
  const { data, error, refetch } = useTextEnd(props, textBytes);
  const lines = data?.text.split("\n") ?? [];
  const cut = data?.cut === true || lines.length > textLines;
  return (
    <div className="border-b bg-inset px-3 py-2">
      <Problem error={error} onRetry={() => void refetch()} />
      <pre className="truncate text-small whitespace-pre text-soft">
        {[...(cut ? ["…"] : []), ...lines.slice(-textLines)].join("\n")}
      </pre>
    </div>
  );
}
