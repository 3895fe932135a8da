import { useConnection } from "@/state/connection";
import { openConversation, useConversation } from "@/state/conversations";
import { useMarkRead } from "@/state/useMarkRead";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { asApiError, type Agent } from "@sdk";
import { TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { Transcript } from "./Transcript";
import { TurnDialogs } from "./TurnDialogs";

export function Conversation({ agent }: { agent: Agent }) {
  const { id } = agent;
  const conversation = useConversation(id);
  const online = useConnection(({ status }) => status === "online");
  useEffect(() => {
    void openConversation(id);
  }, [id, online]);
  useMarkRead(agent);

  if (conversation.entries) {
    return (
      <TurnDialogs agent={agent}>
        <Transcript agent={agent} conversation={conversation} />
      </TurnDialogs>
    );
  }
  if (!conversation.error) return <Loading label="Loading the conversation" />;
  return (
    <Empty
      icon={TriangleAlert}
      title="Could not load the conversation"
      action={<Button onClick={() => void openConversation(id)}>Try again</Button>}
    >
      {asApiError(conversation.error).message}
    </Empty>
  );
}
