import { checksLine } from "@/state/checks";
import { count, listed } from "@/ui/format";
import { LineCounts } from "@/ui/labels";
import type { Agent } from "@sdk";
import { changeSize } from "./wording";

/** An agent's title over the size of its work, and what is known to be wrong with it. */
export function AgentLine({ agent, among }: { agent: Agent; among: Agent[] }) {
  const rivals = among.filter(({ id }) => agent.clashes?.some((clash) => clash.with === id));
  const conflicts = [
    ...(agent.clashes?.some((clash) => !clash.with) ? ["its base branch"] : []),
    ...rivals.map(({ title }) => `“${title}”`),
  ];
  const warning = conflicts.length > 0 && `Conflicts with ${listed(conflicts)}`;
  const { files, added, removed } = changeSize(agent);
  const facts = [
    count(files, "file"),
    checksLine(agent.checks),
    agent.landing?.state === "sent_back" && "was sent back",
  ];
  return (
    <>
      <span className="block min-w-0 flex-1">
        <span dir="auto" className="block truncate font-medium">
          {agent.title}
        </span>
        <span className="block truncate text-small text-soft">{facts.filter(Boolean).join(" · ")}</span>
        {warning && (
          <span title={warning} className="block truncate text-small text-needs-you">
            {warning}
          </span>
        )}
      </span>
      <LineCounts added={added} removed={removed} />
    </>
  );
}
