import { ForgeText } from "@/state/ForgeText";
import { changePublishForm, editProposal, usePublishForm, type ProposalEdits } from "@/state/publishForm";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { GrowingField } from "@/ui/GrowingField";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Problem } from "@/ui/Problem";
import type { Agent, Publication } from "@sdk";
import { Eye, PenLine, RotateCcw, Sparkles, Square } from "lucide-react";
import { useState } from "react";
import { offerBack, useAgentsText, type useProposals } from "./useProposals";

interface ProposalFormProps {
  agent: Agent;
  publication: Publication;
  drafts: ReturnType<typeof useProposals>;
}

/** A pull request before it is opened. */
export function ProposalForm({ agent, publication, drafts }: ProposalFormProps) {
  const { root, needsFork = false, repository } = publication;
  const form = usePublishForm(agent.id);
  const edits = form.edits?.[root] ?? {};
  const drafted = drafts.data?.find((proposal) => proposal.root === root);
  const [title, body] = [edits.title ?? drafted?.title ?? "", edits.body ?? drafted?.body ?? ""];
  const edit = (change: ProposalEdits) => editProposal(agent.id, root, change);
  const agentsText = useAgentsText(agent, root);
  const [previewing, setPreviewing] = useState(false);
  const placeholder = drafts.isLoading ? "Drafting…" : "Left empty, it is drafted from the change";
  const redraft = () => {
    offerBack(agent.id, root, edits.title, edits.body);
    edit({ title: undefined, body: undefined });
  };
  return (
    <section aria-label="New pull request" className="space-y-3">
      <div className="divide-y card has-[input:focus,textarea:focus]:border-line-strong">
        <input
          aria-label="Title"
          dir="auto"
          placeholder={drafts.isLoading ? placeholder : "Title"}
          value={title}
          onChange={(event) => edit({ title: event.target.value })}
          className="block h-10 w-full px-3.5 text-prose font-semibold outline-none"
        />
        {previewing ? (
          <div role="group" aria-label="Description" className="min-h-36 px-3.5 py-2.5">
            <ForgeText text={body} />
          </div>
        ) : (
          <GrowingField
            aria-label="Description"
            placeholder={placeholder}
            value={body}
            onChange={(event) => edit({ body: event.target.value })}
            className="max-h-80 min-h-36 px-3.5 py-2.5 outline-none"
          />
        )}
        <div className="flex flex-wrap items-center gap-0.5 p-1.5 *:font-normal">
          {!agent.terminal && (
            <Button
              small
              look="quiet"
              icon={agentsText.writing ? Square : Sparkles}
              title={agentsText.writing ? undefined : "A side question: its conversation is not disturbed"}
              onClick={agentsText.writing ? agentsText.cancel : agentsText.ask}
            >
              {agentsText.writing ? "The agent is writing… Stop" : "Ask the agent to write it"}
            </Button>
          )}
          <span className="flex-1" />
          {(edits.title ?? edits.body) !== undefined && (
            <Button small look="quiet" icon={RotateCcw} title="Go back to the drafted text" onClick={redraft}>
              Reset
            </Button>
          )}
          <Button small look="quiet" icon={previewing ? PenLine : Eye} onClick={() => setPreviewing(!previewing)}>
            {previewing ? "Edit" : "Preview"}
          </Button>
        </div>
      </div>
      <Problem error={agentsText.error} />
      <Problem error={drafts.error} onRetry={() => void drafts.refetch()} />
      <div className="flex flex-wrap items-start gap-x-5 gap-y-3">
        <Field
          label="Base branch"
          className="flex-[1_1_160px] [&_input]:font-mono [&_input]:text-small"
          placeholder={publication.base}
          value={edits.base ?? publication.base}
          onChange={(base) => edit({ base })}
        />
        <div className="flex-[1_1_220px] space-y-1.5 pt-1">
          <LabelledCheckbox
            label="Open as a draft"
            checked={form.draft ?? false}
            onChange={(draft) => changePublishForm(agent.id, { draft })}
          />
          {needsFork ? (
            <p className="text-small text-soft">
              You may not push to {repository?.name}, so the branch goes to your fork. One is made if you have none.
            </p>
          ) : (
            <LabelledCheckbox
              label="Push to my fork"
              detail={form.fork ? "One is made if you have none." : undefined}
              checked={form.fork ?? false}
              onChange={(fork) => changePublishForm(agent.id, { fork })}
            />
          )}
        </div>
      </div>
    </section>
  );
}
