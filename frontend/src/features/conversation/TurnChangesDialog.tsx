import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { Problem } from "@/ui/Problem";
import { Warnings } from "@/ui/Warnings";
import type { Agent } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { ChangedFiles } from "./ChangedFiles";

export function TurnChangesDialog({ agent, turn, onClose }: { agent: Agent; turn: number; onClose: () => void }) {
  const { data, error, isPending } = useQuery({
    queryKey: ["turn-changes", agent.id, turn],
    queryFn: () => api().changes(agent.id, "turn", turn),
    gcTime: 0,
  });
  return (
    <Dialog
      wide
      title={`Changes in turn ${turn}`}
      description="What changed while this turn ran, by edits and by commands. Edits between turns are left out."
      onClose={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
    >
      <Problem error={error} />
      {isPending && <Loading label="Loading the changes" />}
      {data && <Warnings warnings={data.skipped.map(({ path, reason }) => `${path} is left out: ${reason}`)} />}
      {data?.files.length === 0 && <p>This turn changed no files.</p>}
      {data && data.files.length > 0 && (
        <ChangedFiles agent={agent} files={data.files} ranges={data.ranges} notes={{}} />
      )}
    </Dialog>
  );
}
