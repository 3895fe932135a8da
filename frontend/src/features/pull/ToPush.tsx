import { isBusy } from "@/state/agentFacts";
import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { changePublishForm, usePublishForm } from "@/state/publishForm";
import { Field } from "@/ui/Field";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { count, listed } from "@/ui/format";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { FilePath, LineCounts } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import type { Agent, Publication } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Part } from "./Part";

const listedFiles = 200;

interface ToPushProps {
  agent: Agent;
  publication: Publication;
  shown: boolean;
}

/** What the next push commits and sends. */
export function ToPush({ agent, publication, shown }: ToPushProps) {
  const { uncommitted, unpushed } = publication;
  const { message = "", onlyCommitted = false, skipHooks = false } = usePublishForm(agent.id);
  const commits = uncommitted > 0 && !onlyCommitted;
  const parts = [unpushed > 0 && count(unpushed, "commit"), commits && count(uncommitted, "uncommitted file")];
  return (
    <Part title="To push" note={listed(parts.filter((part) => part !== false)) || "Nothing"}>
      <div className="divide-y card">
        {commits && <UncommittedFiles agent={agent} publication={publication} shown={shown} />}
        <div className="space-y-3 p-3">
          {commits && (
            <Field
              label="Commit message"
              placeholder={agent.title}
              value={message}
              onChange={(message) => changePublishForm(agent.id, { message })}
            />
          )}
          <div className="flex flex-wrap gap-x-5 gap-y-1.5">
            {uncommitted > 0 && (
              <LabelledCheckbox
                label="Commit the uncommitted files first"
                checked={!onlyCommitted}
                onChange={(all) => changePublishForm(agent.id, { onlyCommitted: !all })}
              />
            )}
            <LabelledCheckbox
              label="Run git hooks"
              checked={!skipHooks}
              onChange={(run) => changePublishForm(agent.id, { skipHooks: !run })}
            />
          </div>
        </div>
      </div>
    </Part>
  );
}

function UncommittedFiles({ agent, publication: { root }, shown }: ToPushProps) {
  const { tree, head } = agent.checkouts.find((checkout) => checkout.root === root)?.changes ?? {};
  const { data, error, refetch } = useQuery({
    queryKey: ["uncommitted", agent.id, isBusy(agent) || [tree, head]],
    queryFn: async () => (await api().changes(agent.id, "uncommitted")).files,
    enabled: shown,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (error) {
    return (
      <div className="p-3">
        <Problem error={error} onRetry={() => void refetch()} />
      </div>
    );
  }
  const files = data?.filter((file) => file.root === root) ?? [];
  if (files.length === 0) return null;
  return (
    <ul aria-label="Files to commit" className="max-h-44 overflow-y-auto p-1">
      {files.slice(0, listedFiles).map(({ path, status, added, removed }) => (
        <li key={path}>
          <button
            type="button"
            className="flex h-7 w-full items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover"
            onClick={() => showPanel(agent.id, "changes", { root, path })}
          >
            <FileStatusIcon status={status} />
            <FilePath path={path} />
            <span className="flex-1" />
            <LineCounts added={added} removed={removed} />
          </button>
        </li>
      ))}
      {files.length > listedFiles && (
        <li className="px-2 py-1 text-small text-faint">and {count(files.length - listedFiles, "more file")}</li>
      )}
    </ul>
  );
}
