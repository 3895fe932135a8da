import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/Copy";
import { formatBytes } from "@/ui/format";
import { FilePath, LineCounts } from "@/ui/labels";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import type { Edit, Tool } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

/** What a tool call does, whole and as it was asked for: its command, its edits or its arguments. */
export function ToolRequest({ tool: { title, command, input, paths = [], edits = [] } }: { tool: Tool }) {
  return (
    <>
      {!command && edits.length === 0 && <p className="text-soft wrap-anywhere">{title}</p>}
      {/* It has no scroll box, below whose edge part of a command could be approved unseen. */}
      {command && (
        <pre
          role="group"
          aria-label="Command"
          className=" rounded-md border bg-page px-2.5 py-2 text-small whitespace-pre-wrap wrap-anywhere"
        >
          {command}
        </pre>
      )}
      {edits.map((edit, index) => (
        <EditHunks key={index} edit={edit} />
      ))}
      {edits.length === 0 && paths.length > 0 && <Output label="Paths" text={paths.join("\n")} />}
      {input && <Output label="Arguments" text={input} />}
    </>
  );
}

const lineColours: Record<string, string> = {
  "+": "bg-added",
  "-": "bg-removed",
  "@": "text-faint",
  "\\": "text-faint",
};

// Line numbers are left out, since a harness may count them from an excerpt.
function EditHunks({ edit }: { edit: Edit }) {
  const lines = edit.hunks?.replace(/\n$/, "").split("\n");
  return (
    <div className="overflow-hidden rounded-md border bg-page">
      <div className="flex items-center justify-between gap-2 border-b bg-inset px-2.5 py-1">
        <FilePath path={edit.path} />
        <LineCounts added={edit.added} removed={edit.removed} />
      </div>
      {lines ? (
        <pre
          role="group"
          aria-label={`Edits to ${edit.path}`}
          tabIndex={0}
          className="max-h-72 overflow-auto text-small/5"
        >
          <code className="grid w-max min-w-full">
            {lines.map((line, index) =>
              index === 0 && line.startsWith("@@") ? null : (
                <span key={index} className={`px-2.5 ${lineColours[line.charAt(0)] ?? ""}`}>
                  {line.startsWith("@@") ? "⋯" : `${line.charAt(0)} ${line.slice(1)}`}
                </span>
              ),
            )}
          </code>
        </pre>
      ) : (
        <p className="px-2.5 py-2 text-small text-faint">
          {edit.added + edit.removed > 0 ? "This edit is too long to show here." : "No lines change."}
        </p>
      )}
    </div>
  );
}

/** How much more of a long output each press shows. Laying out megabytes at once would freeze the window. */
const outputStep = 1 << 18;

export function ToolOutput({ agentId, number, tool }: { agentId: string; number: number; tool: Tool }) {
  const whole = useMutation({ mutationFn: () => api().output(agentId, number) });
  const [shown, setShown] = useState(outputStep);
  const { data } = whole;
  const text = data?.slice(0, shown) ?? tool.output;
  if (!text) return null;
  return (
    <>
      <Output label="Output" text={text} />
      {tool.outputBytes && data === undefined && (
        <Button small disabled={whole.isPending} onClick={() => whole.mutate()}>
          Load the whole output ({formatBytes(tool.outputBytes)})
        </Button>
      )}
      {data !== undefined && (
        <div className="flex items-center gap-2">
          {data.length > shown && (
            <Button small onClick={() => setShown(shown + outputStep)}>
              Show more ({formatBytes(data.length - shown)} left)
            </Button>
          )}
          <CopyButton text={data} label="Copy the whole output" />
        </div>
      )}
      <Problem error={whole.error} />
    </>
  );
}
