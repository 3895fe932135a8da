import { SideQuestionPanel } from "@/features/btw/SideQuestionPanel";
import { FollowUp } from "@/features/composer/FollowUp";
import { draftSuccessor } from "@/features/composer/handover";
import { SwitchDialog } from "@/features/composer/SwitchDialog";
import { ContextRing } from "@/features/context/ContextRing";
import { Markdown } from "@/features/conversation/Markdown";
import { PauseBanner } from "@/features/pause/PauseBanner";
import { StallBanner } from "@/features/pause/StallBanner";
import { Queue } from "@/features/queue/Queue";
import { appendToBlocks } from "@/state/blocks";
import type { Agent } from "@sdk";
import { useState } from "react";
import { features } from "./features";

function renderMarkdown(text: string) {
  return appendToBlocks([], text).map((block, index) => <Markdown key={index} text={block} />);
}

/** All that lies under an agent's conversation. */
export function AgentComposer({ agent }: { agent: Agent }) {
  const [switching, setSwitching] = useState(false);
  return (
    <div className="mx-auto flex max-h-[78%] w-full max-w-[784px] flex-none flex-col px-[18px] pb-4">
      <FollowUp
        agent={agent}
        queue={<Queue agent={agent} />}
        ring={<ContextRing agent={agent} />}
        banners={
          <>
            <PauseBanner agent={agent} onSwitch={() => setSwitching(true)} />
            {agent.stall && <StallBanner agent={agent} stall={agent.stall} />}
            {features.map(({ Banner }, index) => Banner && <Banner key={index} agent={agent} />)}
            <SideQuestionPanel
              agent={agent}
              renderMarkdown={renderMarkdown}
              onHandOver={(brief) => draftSuccessor(agent, brief)}
            />
          </>
        }
      />
      {switching && <SwitchDialog andContinue agent={agent} onClose={() => setSwitching(false)} />}
    </div>
  );
}
