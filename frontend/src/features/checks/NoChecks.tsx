import { Button } from "@/ui/Button";
import { CheckCommands } from "@/ui/CheckCommands";
import { Problem } from "@/ui/Problem";
import type { CheckCommand, ProjectChecks } from "@sdk";
import { useMutation } from "@tanstack/react-query";

interface NoChecksProps {
  project: ProjectChecks;
  /** Given where there are several roots. */
  rootName?: string;
  save: (checks: CheckCommand[]) => Promise<void>;
  onEdit: () => void;
}

export function NoChecks({ project: { suggested }, rootName, save, onEdit }: NoChecksProps) {
  const saving = useMutation({ mutationFn: save });
  const title = rootName ? `${rootName} has no checks yet` : "No checks yet";
  return (
    <div role="group" aria-label={title} className="space-y-2.5 card p-3">
      <div>
        <h3 className="font-semibold">{title}</h3>
        <p className="text-soft">
          Give Spinney your tests and linters, and it runs them itself on each agent’s work.
          {suggested && " The project’s manifest suggests these."}
        </p>
      </div>
      {suggested && <CheckCommands label="Suggested checks" checks={suggested} />}
      <Problem error={saving.error} />
      <div className="flex justify-end gap-1.5">
        <Button onClick={onEdit}>{suggested ? "Edit…" : "Add checks…"}</Button>
        {suggested && (
          <Button look="primary" busy={saving.isPending} onClick={() => saving.mutate(suggested)}>
            Use these checks
          </Button>
        )}
      </div>
    </div>
  );
}
