import { useAgent } from "@/state/agents";
import { usePlan } from "@/state/planQueries";
import { useEffect } from "react";
import { Editor } from "./Editor";
import { LargePlan } from "./LargePlan";
import { closeSheet, type SheetRequest } from "./opened";

export default function OpenSheet({ kind, agentId, step }: SheetRequest) {
  const agent = useAgent(agentId);
  const { plan, error } = usePlan(agent);
  const gone = kind !== "new" && (!agent?.plan || (!plan && error !== null));
  useEffect(() => {
    if (gone) closeSheet();
  }, [gone]);
  // A link to a step's subagent leads out from behind the sheet.
  useEffect(() => {
    if (kind !== "watch") return;
    addEventListener("hashchange", closeSheet);
    return () => removeEventListener("hashchange", closeSheet);
  }, [kind]);
  if (!agent) return null;
  if (kind === "new") return <Editor agent={agent} plan={undefined} firstSelected={undefined} />;
  if (!plan) return null;
  return kind === "edit" ? (
    <Editor agent={agent} plan={plan} firstSelected={step} />
  ) : (
    <LargePlan agent={agent} plan={plan} />
  );
}
