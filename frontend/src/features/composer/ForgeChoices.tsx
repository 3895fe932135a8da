import { focusComposer, setDraft, useDraft } from "@/state/drafts";
import { Button, IconButton } from "@/ui/Button";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import type { OriginChoice, PullRequestPolicy } from "@sdk";
import { X } from "lucide-react";
import { originIcons } from "./OriginPicker";
import { describeOrigin, linkedOrigin, nameOrigin } from "./origins";
import { choose, chooseOrigin, useStartChoices } from "./start";
import { newDraft } from "./starting";

/** What the agent is to start from, or an offer to start from the link that the task begins with. */
export function OriginOffer({ workspace }: { workspace: string }) {
  const { origin } = useStartChoices(workspace);
  const [, link = "", rest = ""] = /^\s*(\S+)\s*([^]*)$/.exec(useDraft(newDraft)) ?? [];
  const linked = origin ? undefined : linkedOrigin(link);
  const shown = origin ?? linked;
  if (!shown) return null;
  const Icon = originIcons[shown.kind];
  const take = (next: OriginChoice | undefined) => {
    chooseOrigin(workspace, next);
    if (next) setDraft(newDraft, rest);
    focusComposer();
  };
  if (linked) {
    return (
      <div role="status" className="flex items-center gap-2 px-0.5 text-soft">
        <Icon className="text-faint" />
        <p className="min-w-0 wrap-anywhere">That is a link to {nameOrigin(linked)}.</p>
        <Button small onClick={() => take(linked)}>
          Start from it
        </Button>
      </div>
    );
  }
  return (
    <section aria-label="Starts from" className="flex gap-2 rounded-lg border py-2 pr-1.5 pl-3">
      <Icon className="mt-[3px] text-soft" />
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere">
          From {nameOrigin(shown)}
          {shown.url && <span className="font-medium">: {shown.title}</span>}
        </p>
        <p className="text-small text-faint">{describeOrigin(shown.kind)}</p>
      </div>
      <IconButton icon={X} label={`Do not start from ${nameOrigin(shown)}`} onClick={() => take(undefined)} />
    </section>
  );
}

/** When the new agent's pull requests are opened without a click. */
export function PolicyChoices({ workspace, terminal }: { workspace: string; terminal: boolean }) {
  const { policy = {} } = useStartChoices(workspace);
  const box = (field: keyof PullRequestPolicy, label: string) => (
    <LabelledCheckbox
      label={label}
      checked={policy[field] === true}
      onChange={(checked) => choose(workspace, { policy: { ...policy, [field]: checked } })}
    />
  );
  return (
    <div className="flex flex-wrap gap-x-5 gap-y-2 px-0.5 text-soft">
      {box("whenFinished", "Open a PR when finished")}
      {!terminal && box("tool", "Let the agent open a PR itself")}
      {(policy.whenFinished === true || policy.tool === true) && box("draft", "As a draft")}
    </div>
  );
}
