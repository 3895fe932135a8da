import { checksLine } from "@/state/checks";
import { count } from "@/ui/format";
import { LineCounts } from "@/ui/labels";
import type { Agent } from "@sdk";
import { changeSize } from "./wording";

/** An agent's title over the size of its work, and what is known to be wrong with it. */
export function AgentLine({ agent }: { agent: Agent }) {
  const { files, added, removed } = changeSize(agent);
  const facts = [
    count(files, "file"),
    checksLine(agent.checks),
    agent.clashes?.some((clash) => !clash.with) && "conflicts with its base branch",
    agent.landing?.state === "sent_back" && "was sent back",
  ];
  return (
    <>
      <span className="block min-w-0 flex-1">
        <span dir="auto" className="block truncate font-medium">
          {agent.title}
        </span>
        <span className="block truncate text-small text-soft">{facts.filter(Boolean).join(" · ")}</span>
      </span>
      <LineCounts added={added} removed={removed} />
    </>
  );
}
