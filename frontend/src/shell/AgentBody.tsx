import { Conversation } from "@/features/conversation/Conversation";
import { AgentTerminal } from "@/features/terminal/AgentTerminal";
import { PaneBoundary } from "@/ui/PaneBoundary";
import type { Agent } from "@sdk";
import { AgentComposer } from "./AgentComposer";

/** What an agent says, and where the user answers. */
export function AgentBody({ agent }: { agent: Agent }) {
  const conversation = (
    <PaneBoundary name="the conversation">
      <Conversation agent={agent} />
    </PaneBoundary>
  );
  return (
    <>
      {agent.terminal ? (
        <PaneBoundary name="the agent’s terminal">
          <AgentTerminal agent={agent} turns={conversation} />
        </PaneBoundary>
      ) : (
        conversation
      )}
      <AgentComposer agent={agent} />
    </>
  );
}
