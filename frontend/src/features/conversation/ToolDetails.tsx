import { FilePath, LineCounts } from "@/ui/labels";
import { Output } from "@/ui/Output";
import type { Edit, Tool } from "@sdk";
import { FileLink } from "./FileLink";
import { Hunks } from "./Hunks";
import { LongOutput } from "./LongOutput";

/** The files that a call read or left behind. */
export function filesOf({ kind, paths = [], edits = [] }: Tool): string[] {
  if (kind === "move") return paths.slice(-1);
  if (kind !== "read" && kind !== "edit") return [];
  return [...new Set(edits.length > 0 ? edits.map(({ path }) => path) : paths)];
}

/** What a tool call does, whole and as it was asked for: its command, its edits or its arguments. */
export function ToolRequest({ tool, linked }: { tool: Tool; linked?: boolean }) {
  const { title, command, dir, input, paths = [], edits = [] } = tool;
  const links = linked ? filesOf(tool) : [];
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
        <EditHunks key={index} edit={edit} linked={links.includes(edit.path)} />
      ))}
      {edits.length === 0 && paths.length > links.length && <Output label="Paths" text={paths.join("\n")} />}
      {edits.length === 0 &&
        paths.length === links.length &&
        links.map((path) => (
          <p key={path} className="font-mono text-small wrap-anywhere">
            <FileLink file={{ path }}>{path}</FileLink>
          </p>
        ))}
      {input && <Output label="Arguments" text={input} />}
    </>
  );
}

function EditHunks({ edit, linked }: { edit: Edit; linked: boolean }) {
  const lines = edit.hunks?.replace(/\n$/, "").split("\n");
  const name = <FilePath path={edit.path} />;
  return (
    <div className="overflow-hidden rounded-md border bg-page">
      <div className="flex items-center justify-between gap-2 border-b bg-inset px-2.5 py-1">
        {linked ? (
          <FileLink file={edit} className="min-w-0 hover:underline">
            {name}
          </FileLink>
        ) : (
          name
        )}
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
