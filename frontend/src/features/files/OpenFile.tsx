import { openInIde } from "@/state/ide";
import { Button, IconButton } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { keysLabel } from "@/ui/keys";
import { FilePath } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { asApiError, type Agent, type FileRef } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { TextWrap } from "lucide-react";
import { useEffect, useState } from "react";
import { Clash } from "./Clash";
import { caretLines, openTab, quickOpen, useDesks } from "./desks";
import { Editor, type Aim, type Caret } from "./Editor";
import { encodingNote, spelling } from "./fileFacts";
import { NotText } from "./NotText";
import { fileQuery } from "./queries";
import { forgetSaveError, save, useSaving } from "./saving";
import { keyOf, setUnsaved, unsavedIn, useUnsaved } from "./unsaved";

interface OpenFileProps {
  agent: Agent;
  file: FileRef;
  aim: Aim | undefined;
  onAim: (aim: Aim | undefined) => void;
}

/** One file, which follows the disk until it is typed in. */
export function OpenFile({ agent, file, aim, onAim }: OpenFileProps) {
  const key = keyOf(agent.id, file);
  const { data, error, isFetchedAfterMount, refetch } = useQuery(fileQuery(agent.id, file));
  const mine = useUnsaved(({ byKey }) => byKey.get(key));
  const { underWay, error: saveError } = useSaving((all) => all[key]) ?? {};
  const wrap = useDesks((desks) => desks.wrapLines);
  const [caret, setCaret] = useState<Caret>();
  const [comparing, setComparing] = useState(false);

  const failure = error ? asApiError(error) : undefined;
  const deleted = failure?.code === "not_found";
  const disk = deleted ? undefined : data;
  const diskText = disk?.kind === "text" ? disk.text : undefined;
  const settled = isFetchedAfterMount && !underWay;
  const agrees = settled && mine !== undefined && mine.text === diskText;
  const clashes = settled && mine && !agrees && (deleted || (disk && disk.version !== mine.base.version));
  useEffect(() => {
    if (agrees && unsavedIn(agent.id, file) === mine) setUnsaved(agent.id, file, undefined);
  }, [agrees, agent.id, file, mine]);
  const line = disk && (caret?.line ?? 1);
  useEffect(() => {
    if (line !== undefined) caretLines.set(agent.id, line);
    return () => void caretLines.delete(agent.id);
  }, [agent.id, line]);

  const text = mine?.text ?? diskText;
  if (text === undefined) {
    if (!disk && !failure) return <Loading label="Opening the file" />;
    const toIde = () => openInIde(agent, file);
    return <NotText {...{ agentId: agent.id, file, disk, failure, aim, onAim, toIde, retry: () => void refetch() }} />;
  }

  const change = (typed: string) => {
    const earlier = unsavedIn(agent.id, file);
    const base = earlier?.base ?? { ...disk, text, version: disk?.version ?? "" };
    setUnsaved(agent.id, file, { text: typed, base });
    forgetSaveError(agent.id, file);
    if (!earlier) openTab(agent.id, file);
  };
  const note = disk?.readOnly ? "This file is read-only." : disk && encodingNote(disk);
  const explained = clashes && saveError !== undefined && asApiError(saveError).code === "changed_meanwhile";
  // The window's banner tells of a daemon that is away, and the file is read again when it is back.
  const readError = deleted || failure?.code === "unreachable" ? undefined : error;
  const problem = explained ? undefined : (saveError ?? readError);
  return (
    <>
      {clashes && (
        <Clash
          mine={mine}
          theirs={disk}
          comparing={comparing}
          onCompare={setComparing}
          onSettled={() => {
            setComparing(false);
            onAim({ focus: true });
          }}
        />
      )}
      {problem ? (
        <div className="flex-none border-b p-2">
          <Problem error={problem} />
        </div>
      ) : (
        note && <p className="flex-none border-b bg-inset px-3 py-1.5 text-small text-soft">{note}</p>
      )}
      <Editor
        id={key}
        path={file.path}
        text={text}
        readOnly={disk?.readOnly ?? false}
        wrap={wrap}
        theirs={clashes && comparing ? diskText : undefined}
        aim={isFetchedAfterMount || aim?.line === undefined ? aim : undefined}
        onAimed={() => onAim(undefined)}
        onChange={change}
        onCaret={setCaret}
      />
      <footer className="@container flex h-8 flex-none items-center gap-1 border-t pr-1 pl-3 text-small text-faint">
        <span className="min-w-0 flex-1 text-soft">
          <FilePath path={file.path} />
        </span>
        {caret && (
          <Button
            small
            look="quiet"
            className="font-normal tabular-nums"
            title="Go to line"
            onClick={() => quickOpen(agent.id, ":")}
          >
            Ln {caret.line}
            <span className="@max-md:hidden">Col {caret.column}</span>
          </Button>
        )}
        {disk?.kind === "text" && (
          <span title="Saving keeps the encoding and the line endings" className="max-w-[40%] flex-none truncate px-1">
            {spelling(disk)}
          </span>
        )}
        <IconButton
          small
          icon={TextWrap}
          label="Wrap long lines"
          aria-pressed={wrap}
          onClick={() => useDesks.setState({ wrapLines: !wrap })}
        />
        {mine && !clashes && (
          <Button
            small
            look="primary"
            title={`Save (${keysLabel("Mod+S")})`}
            busy={underWay !== undefined}
            onClick={() => {
              void save(agent.id, file);
              onAim({ focus: true });
            }}
          >
            Save
          </Button>
        )}
      </footer>
    </>
  );
}
