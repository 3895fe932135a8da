import { markRead } from "@/state/agents";
import { useConnection } from "@/state/connection";
import { openConversation, useConversation } from "@/state/conversations";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { asApiError, type Agent } from "@sdk";
import { TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { Transcript } from "./Transcript";
import { TurnDialogs } from "./TurnDialogs";

export function Conversation({ agent }: { agent: Agent }) {
  const { id, unread } = agent;
  const conversation = useConversation(id);
  const online = useConnection(({ status }) => status === "online");
  useEffect(() => {
    void openConversation(id);
  }, [id, online]);
  useMarkRead(id, unread && online);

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

/** A turn that ends while the page is hidden stays unread until it is shown again. */
function useMarkRead(id: string, unread: boolean): void {
  useEffect(() => {
    if (!unread) return;
    const markIfVisible = () => {
      // A failure leaves it unread, which is true and needs no message.
      if (!document.hidden) markRead(id).catch(() => undefined);
    };
    markIfVisible();
    document.addEventListener("visibilitychange", markIfVisible);
    return () => document.removeEventListener("visibilitychange", markIfVisible);
  }, [id, unread]);
}
