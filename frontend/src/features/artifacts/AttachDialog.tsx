import { useAgent } from "@/state/agents";
import { kindIcons, kindOf, sizeOf } from "@/state/artifacts/facts";
import { api } from "@/state/connection";
import { openLink } from "@/state/Link";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import { showToast } from "@/ui/toasts";
import { asApiError, type ArtifactComment, type AttachedArtifact } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

interface AttachDialogProps {
  agentId: string;
  artifactIds: string[];
  onClose: () => void;
}

const ways: Record<AttachedArtifact["way"], string> = {
  quote: "To be quoted",
  upload: "To be uploaded",
  publish: "To be published",
};

export function AttachDialog({ agentId, artifactIds: artifacts, onClose }: AttachDialogProps) {
  const pulls = useAgent(agentId)?.pullRequests ?? [];
  const [root, setRoot] = useState((pulls.find(({ state }) => state === "open") ?? pulls[0])?.root);
  const [publish, setPublish] = useState(false);
  const preview = useQuery({
    queryKey: ["attach-preview", agentId, root, artifacts, publish],
    queryFn: () => api().previewAttachArtifacts(agentId, { root, artifacts, publish }),
    gcTime: 0,
  });
  const comment = preview.data;
  const attach = useMutation({
    // Consent to publishing is given only for what the dialog has shown.
    mutationFn: ({ ref }: ArtifactComment) =>
      api().attachArtifacts(agentId, { root, artifacts, publish: Boolean(ref) }),
    onSuccess: ({ number, url }) => {
      const title = `Attached ${count(artifacts.length, "artifact")} to #${number}`;
      showToast({ level: "done", title, action: { label: "Open", run: () => openLink(url) } });
      onClose();
    },
  });
  const uploadRefused =
    attach.error && !attach.variables.ref && ["refused", "too_large"].includes(asApiError(attach.error).code);
  const plan = (toRoot: string | undefined, toPublish: boolean) => {
    attach.reset();
    setRoot(toRoot);
    setPublish(toPublish);
  };
  return (
    <Dialog
      title="Attach to pull request"
      description={
        comment
          ? `One comment on ${comment.repository.name} #${comment.number}, under your name. Anyone who can read that pull request can read what it holds.`
          : "One comment, under your name."
      }
      busy={attach.isPending}
      onClose={onClose}
      onSubmit={() => comment && !comment.existed && attach.mutate(comment)}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!comment || comment.existed} busy={attach.isPending}>
            {attach.isPending ? "Attaching…" : comment?.ref ? "Publish and attach" : "Attach"}
          </Button>
        </>
      }
    >
      {pulls.length > 1 && (
        <div className="overflow-x-auto">
          <Segments
            label="Pull request"
            value={root}
            segments={pulls.map(({ root, repository, number }) => ({
              value: root,
              label: `${repository.name} #${number}`,
            }))}
            onChange={(chosen) => plan(chosen, false)}
          />
        </div>
      )}
      {preview.isPending && <Loading label="Asking the forge" />}
      {comment && <Contents comment={comment} uploadRefused={publish} />}
      <Problem error={preview.error} onRetry={() => void preview.refetch()} />
      <Problem
        error={attach.error}
        action={
          uploadRefused && (
            <Button small onClick={() => plan(root, true)}>
              Publish instead…
            </Button>
          )
        }
      />
    </Dialog>
  );
}

function Contents({ comment, uploadRefused }: { comment: ArtifactComment; uploadRefused: boolean }) {
  const { artifacts, ref, publishedIn, existed } = comment;
  return (
    <>
      <ul aria-label="In the comment" className="divide-y rounded-lg border">
        {artifacts.map((artifact) => {
          const Icon = kindIcons[kindOf(artifact)];
          return (
            <li key={artifact.id} className="flex h-8 items-center gap-2 px-2.5">
              <Icon className="text-faint" />
              <bdi className="truncate">{artifact.name}</bdi>
              <span className="mr-auto flex-none text-small text-faint">{sizeOf(artifact)}</span>
              {!existed && <span className="flex-none text-small text-soft">{ways[artifact.way]}</span>}
            </li>
          );
        })}
      </ul>
      {(existed || ref) && (
        <div className="flex gap-2">
          <LevelIcon level={existed ? "info" : "warning"} className="mt-[3px]" />
          {existed ? (
            <p>The pull request has this comment already.</p>
          ) : (
            <p className="min-w-0">
              {uploadRefused ? "The forge refused an upload" : "This forge takes no uploads"}, so the files are
              committed to {publishedIn} under <code>{ref}</code>, on no branch. If that repository is public, so are
              they, and deleting the comment does not remove them. Check that they show no secret.
            </p>
          )}
        </div>
      )}
    </>
  );
}
