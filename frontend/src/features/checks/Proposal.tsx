import { api } from "@/state/connection";
import { Button, onSingleClick } from "@/ui/Button";
import { CheckCommands } from "@/ui/CheckCommands";
import { Problem } from "@/ui/Problem";
import type { ApproveChecks, ProjectChecks } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Hand } from "lucide-react";
import { refreshChecks } from "./actions";
import { proposedRows } from "./rows";

interface ProposalProps {
  workspace: string;
  project: ProjectChecks;
  onApproved: () => void;
}

/** What a project's file holds that the user has yet to approve. */
export function Proposal({ workspace, project, onApproved }: ProposalProps) {
  const { approved, proposed } = project;
  const approve = useMutation({
    mutationFn: ({ root, digest }: ApproveChecks) => api().approveChecks(workspace, { root, digest }),
    onSuccess: onApproved,
    onSettled: refreshChecks,
  });
  if (!proposed) return null;
  const title = approved.length > 0 ? "The project’s checks have changed" : "Approve the project’s checks";
  return (
    <div role="group" aria-label={title} className="space-y-2.5 card border-needs-you/40! p-3">
      <div className="flex gap-2">
        <Hand className="mt-[3px] text-needs-you" />
        <div className="min-w-0">
          <h3 className="font-semibold">{title}</h3>
          <p className="text-soft">
            {approved.length > 0 ? "Until you approve, the earlier ones are run." : "None is run until you do."}
          </p>
          <code className="text-small text-faint wrap-anywhere">{proposed.source}</code>
        </div>
      </div>
      <CheckCommands label="Checks to approve" checks={proposedRows(project)} />
      <Problem error={approve.error} />
      <div className="flex justify-end">
        <Button look="primary" busy={approve.isPending} onClick={onSingleClick(() => approve.mutate(proposed))}>
          Approve
        </Button>
      </div>
    </div>
  );
}
