import { useAgent } from "@/state/agents";
import { closeDialog } from "@/state/dialogs";
import { promotePreviewed } from "@/state/operations";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { FilesByRoot } from "@/ui/FilesByRoot";
import { branchName, count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { rootNames } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent, BranchSwitch, PromotePreview } from "@sdk";
import { ArrowRight, ArrowUpToLine } from "lucide-react";
import { Fragment, type ReactNode } from "react";

export function PromoteDialog({ agent, preview }: { agent: Agent; preview: PromotePreview }) {
  const { parked, parkedCount, switches, demotes, warnings } = preview;
  return (
    <Dialog
      title={`Promote “${agent.title}”`}
      description="Your main checkout takes the agent’s branch and uncommitted work, and the agent carries on there."
      onClose={closeDialog}
      onSubmit={() => {
        closeDialog();
        void promotePreviewed(agent);
      }}
      actions={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button autoFocus type="submit" look="primary" icon={ArrowUpToLine}>
            {parkedCount > 0 ? "Park my work and promote" : "Promote"}
          </Button>
        </>
      }
    >
      <Warnings warnings={warnings} />
      {demotes.length > 0 && (
        <Part title="Demoted first">
          {demotes.map((id) => (
            <Demoted key={id} id={id} />
          ))}
        </Part>
      )}
      {parkedCount > 0 && (
        <Part title={`Your changes to ${count(parkedCount, "file")} will be parked`}>
          <FilesByRoot
            label="Parked files"
            files={parked}
            total={parkedCount}
            note={({ staged }) => staged && <Badge>Staged</Badge>}
          />
          <p className="text-small text-soft">
            <strong className="font-medium text-ink">Restore my work</strong> stays at the top of the window, and gives
            back your branch, files and staging exactly.
          </p>
        </Part>
      )}
      {switches.length > 0 && (
        <Part title={switches.length > 1 ? "Branches" : "Branch"}>
          <Switches switches={switches} />
        </Part>
      )}
    </Dialog>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-1.5 pt-1">
      <h3 className="font-semibold">{title}</h3>
      {children}
    </section>
  );
}

function Demoted({ id }: { id: string }) {
  const title = useAgent(id)?.title ?? id;
  return (
    <p className="text-soft">
      “<bdi>{title}</bdi>” returns to its worktree, with whatever was edited meanwhile.
    </p>
  );
}

function Switches({ switches }: { switches: BranchSwitch[] }) {
  const names = rootNames(switches.map(({ root }) => root));
  return (
    <dl className="grid grid-cols-[fit-content(35%)_1fr] gap-x-4 gap-y-1 text-small">
      {switches.map(({ root, from, to }) => (
        <Fragment key={root}>
          <dt title={root} className="truncate text-soft">
            {names.get(root)}
          </dt>
          <dd className="flex flex-wrap items-center gap-x-1.5 font-mono">
            <span className="text-soft">{branchName(from)}</span>
            <ArrowRight role="img" aria-label="to" className="size-3 text-faint" />
            {branchName(to)}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
