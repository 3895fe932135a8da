import { Output } from "@/ui/Output";
import type { Approval, Tool } from "@sdk";
import { Check, Hand, X } from "lucide-react";
import { ToolRequest } from "./ToolDetails";

const verdicts = {
  approved: { label: "Allowed", Icon: Check, colour: "text-done" },
  open: { label: "Asks you", Icon: Hand, colour: "text-needs-you" },
  denied: { label: "Denied", Icon: X, colour: "text-failed" },
};

/** What is asked for, with the verdict on each part of a compound command. */
export function ApprovalRequest({ tool, approval }: { tool: Tool; approval: Approval }) {
  const { parts = [], reason, decision } = approval;
  const compound = parts.length > 1;
  const repeated = compound && parts.some((part) => part.reason === reason);
  return (
    <>
      <ToolRequest tool={tool} />
      {decision === "open" && tool.output && <Output label="Details" text={tool.output} />}
      {compound && (
        <ul aria-label="Parts of the command" className="space-y-1 text-small">
          {parts.map(({ text, decision: verdict, reason }, index) => {
            const { Icon, colour } = verdicts[verdict];
            const label = verdict === "open" && decision !== "open" ? "Asked you" : verdicts[verdict].label;
            return (
              <li key={index} className="flex gap-2">
                <Icon role="img" aria-label={label} className={`mt-0.5 ${colour}`} />
                <div className="flex min-w-0 flex-1 flex-wrap justify-between gap-x-4 wrap-anywhere">
                  <code className="whitespace-pre-wrap">{text}</code>
                  <span className="text-faint">{reason ?? label}</span>
                </div>
              </li>
            );
          })}
        </ul>
      )}
      {reason && !repeated && <p className="text-small text-soft wrap-anywhere">{reason}</p>}
    </>
  );
}
