import { useConnection } from "@/state/connection";
import { isUnreachable } from "@/state/hostFacts";
import type { PaneProps } from "@/state/panels";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { Message } from "@/ui/Message";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FolderX } from "lucide-react";
import { useEffect } from "react";
import { rootsQuery, useFreshFiles } from "./queries";
import { loadUnsaved, useUnsaved } from "./unsaved";
import { Workbench } from "./Workbench";

export default function FilesPane({ agent, shown }: PaneProps) {
  useEffect(loadUnsaved, []);
  useFreshFiles(agent, shown);
  const loaded = useUnsaved((unsaved) => unsaved.loaded);
  const waiting = useUnsaved(({ byKey }) => [...byKey.values()].some(({ agentId }) => agentId === agent.id));
  const online = useConnection((connection) => connection.status === "online");
  const placed = agent.checkouts.length > 0;
  const { data, error, refetch } = useQuery({
    ...rootsQuery(agent),
    enabled: placed && online,
    placeholderData: keepPreviousData,
  });
  if (!placed || (error && !data)) {
    return (
      <Empty
        icon={FolderX}
        title={isUnreachable(agent) ? `The files are on ${agent.host}` : "There are no files to show"}
        action={error && !agent.discarded && <Button onClick={() => void refetch()}>Try again</Button>}
      >
        <Message text={error?.message ?? "This agent has no checkout."} /> {waiting && "Your unsaved edits are kept."}
      </Empty>
    );
  }
  if (!data || !loaded) return <Loading label={online ? "Loading the files" : "Waiting for the daemon"} />;
  return <Workbench key={agent.id} agent={agent} roots={data} shown={shown} />;
}
