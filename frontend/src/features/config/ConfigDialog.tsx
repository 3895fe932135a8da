import { api } from "@/state/connection";
import { closeDialog } from "@/state/dialogs";
import { usePreferences } from "@/state/preferences";
import { useHarness, useHarnesses, useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { shortenPath, type Place } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent, Config, ConfigEntry, Workspace } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { byKind, describeUse } from "./entries";

export function AgentConfigDialog({ agent: { id, title, harness, checkouts } }: { agent: Agent }) {
  return (
    <ConfigDialog id={id} of={`“${title}”`} harness={harness} places={checkouts} read={() => api().agentConfig(id)} />
  );
}

export function WorkspaceConfigDialog({ workspace: { id, name, roots } }: { workspace: Workspace }) {
  const [chosen, setChosen] = useState(usePreferences.getState().harness);
  const byDefault = useSettings().data?.defaultHarness ?? "";
  const harnesses = useHarnesses().data?.filter(({ scripted }) => !scripted) ?? [];
  const harness = harnesses.find(({ name }) => name === chosen)?.name ?? byDefault;
  const choices = harnesses.map(({ name, label }) => ({ value: name, label }));
  return (
    <ConfigDialog
      id={id}
      of={name}
      harness={harness}
      places={roots.map((root) => ({ root, path: root }))}
      read={() => api().workspaceConfig(id, harness)}
      picker={<Picker outlined name="Harness" value={harness} choices={choices} onChange={setChosen} />}
    />
  );
}

interface ConfigDialogProps {
  id: string;
  of: string;
  harness: string;
  places: Place[];
  read: () => Promise<Config>;
  picker?: ReactNode;
}

/** No event tells of an edit to these files, so they are read afresh each time it opens. */
function ConfigDialog({ id, of, harness, places, read, picker }: ConfigDialogProps) {
  const { data, error, isPending } = useQuery({ queryKey: ["config", id, harness], queryFn: read, gcTime: 0 });
  const label = useHarness(harness)?.label ?? harness;
  return (
    <Dialog
      wide
      title={`Configuration of ${of}`}
      description={`What the repository and your own files tell agents, and what becomes of it under ${label}.`}
      onClose={closeDialog}
      actions={<Button onClick={closeDialog}>Done</Button>}
    >
      {picker}
      <Problem error={error} />
      {isPending && <Loading label="Reading the configuration" />}
      <Warnings warnings={data?.warnings} />
      {data?.entries.length === 0 && (
        <p className="text-soft">
          Nothing was found. Spinney looks for AGENTS.md and CLAUDE.md, and for rules, skills, commands, permission
          lists, MCP servers and hooks in Cursor’s and Claude Code’s formats.
        </p>
      )}
      {data && data.entries.length > 0 && (
        <div role="group" aria-label="What was found" tabIndex={0} className="space-y-3">
          {byKind(data.entries).map(({ heading, entries }) => (
            <section key={heading} aria-label={heading} className="space-y-1">
              <h3 className="text-small font-semibold text-faint">{heading}</h3>
              <ul className="divide-y rounded-md border bg-page">
                {entries.map((entry, index) => (
                  <EntryRow key={index} entry={entry} places={places} harnessLabel={label} />
                ))}
              </ul>
            </section>
          ))}
        </div>
      )}
    </Dialog>
  );
}

const colours = { spinney: "text-soft", harness: "text-soft", unapproved: "text-needs-you", none: "text-faint" };

function EntryRow({ entry, places, harnessLabel }: { entry: ConfigEntry; places: Place[]; harnessLabel: string }) {
  const { name, source, detail, use, note } = entry;
  const file = shortenPath(source, places);
  return (
    <li className="flex gap-4 px-2.5 py-1.5">
      <div className="min-w-0 flex-1">
        <p>
          <span className="mr-1 font-medium">{name}</span>{" "}
          {file !== name && <code className="text-tiny text-faint">{file}</code>}
        </p>
        {detail && <p className="text-small whitespace-pre-wrap text-soft">{detail}</p>}
        {note && <p className="text-small text-faint">{note}</p>}
      </div>
      <span className={`flex-none text-small/5 ${colours[use]}`}>{describeUse(use, harnessLabel)}</span>
    </li>
  );
}
