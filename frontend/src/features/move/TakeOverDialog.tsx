import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { navigate } from "@/state/route";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { formatWhen } from "@/ui/format";
import { Problem } from "@/ui/Problem";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { GitFork, History, ServerOff } from "lucide-react";
import { closeTakeOver } from "./actions";
import { Line } from "./parts";

export function TakeOverDialog({ agent: { id, title, host, remote } }: { agent: Agent }) {
  const take = useMutation({
    mutationFn: () => stored(api().takeOver(id)),
    onSuccess: (fork) => {
      closeTakeOver();
      navigate({ screen: "agent", id: fork.id });
    },
  });
  return (
    <Dialog
      title={`Take over “${title}”`}
      description={`${host} cannot be reached, so the agent cannot be moved. A new one can carry on here instead.`}
      busy={take.isPending}
      onClose={closeTakeOver}
      onSubmit={() => !take.isPending && take.mutate()}
      actions={
        <>
          <Button onClick={closeTakeOver}>Keep waiting</Button>
          <Button autoFocus type="submit" look="primary" icon={GitFork} busy={take.isPending}>
            {take.isPending ? "Making its worktree…" : "Take over here"}
          </Button>
        </>
      }
    >
      <ul className="space-y-2">
        <Line icon={History} detail="Whatever it has done since is not in them.">
          It gets the conversation and the files as they were last heard of
          {remote?.heardAt && `, ${formatWhen(remote.heardAt)}`}.
        </Line>
        <Line icon={ServerOff} detail={`It stays in the sidebar, and catches up once ${host} is back.`}>
          The agent on {host} may still be working.
        </Line>
      </ul>
      <Problem error={take.error} />
    </Dialog>
  );
}
