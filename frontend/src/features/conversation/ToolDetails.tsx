import { FilePath, LineCounts } from "@/ui/labels";
import { Output } from "@/ui/Output";
import type { Edit, Tool } from "@sdk";
import { Hunks } from "./Hunks";
import { LongOutput } from "./LongOutput";

/** What a tool call does, whole and as it was asked for: its command, its edits or its arguments. */
export function ToolRequest({ tool: { title, command, dir, input, paths = [], edits = [] } }: { tool: Tool }) {
  return (
    <>
      {!command && edits.length === 0 && <p className="text-soft wrap-anywhere">{title}</p>}
      {command && (
        <pre role="group" aria-label="Command" className="command-box">
          {command}
        </pre>
      )}
      {dir && (
        <p className="text-small text-soft wrap-anywhere">
          In <code>{dir}</code>
        </p>
      )}
      {edits.map((edit, index) => (
        <EditHunks key={index} edit={edit} />
      ))}
      {edits.length === 0 && paths.length > 0 && <Output label="Paths" text={paths.join("\n")} />}
      {input && <Output label="Arguments" text={input} />}
    </>
  );
}

function EditHunks({ edit }: { edit: Edit }) {
  const lines = edit.hunks?.replace(/\n$/, "").split("\n");
  return (
    <div className="overflow-hidden rounded-md border bg-page">
      <div className="flex items-center justify-between gap-2 border-b bg-inset px-2.5 py-1">
        <FilePath path={edit.path} />
        <LineCounts added={edit.added} removed={edit.removed} />
      </div>
      {lines ? (
        <Hunks label={`Edits to ${edit.path}`} lines={lines} />
      ) : (
        <p className="px-2.5 py-2 text-small text-faint">
          {edit.added + edit.removed > 0 ? "This edit is too long to show here." : "No lines change."}
        </p>
      )}
    </div>
  );
}

export function ToolOutput({ agentId, number, tool }: { agentId: string; number: number; tool: Tool }) {
  if (!tool.output) return null;
  const excerpt = <Output label="Output" text={tool.output} />;
  return <LongOutput agentId={agentId} number={number} excerpt={excerpt} wholeBytes={tool.outputBytes} />;
}
