import { Conversation } from "@/features/conversation/Conversation";
import { PaneBoundary } from "@/ui/PaneBoundary";
import type { Agent } from "@sdk";
import { AgentComposer } from "./AgentComposer";

/** What an agent says, and where the user answers. */
export function AgentBody({ agent }: { agent: Agent }) {
  return (
    <>
      <PaneBoundary name="the conversation">
        <Conversation agent={agent} />
      </PaneBoundary>
      <AgentComposer agent={agent} />
    </>
  );
}
