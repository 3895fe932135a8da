import { Marked } from "@/ui/Marked";
import { isComposing, isPlain } from "@/ui/typing";
import type { FileName } from "@sdk";
import { File, Folder } from "lucide-react";
import {
  useEffect,
  useEffectEvent,
  useRef,
  useState,
  type KeyboardEvent,
  type RefObject,
  type SyntheticEvent,
} from "react";
import { completions, type Completion } from "./commands";
import { replaceText } from "./editing";
import { formatMention, mentionAt } from "./mentions";
import { Suggestions, useSuggestions } from "./Suggestions";
import { useMentions, type MentionSource } from "./useMentions";

type Option = Completion | FileName;

interface Completing {
  draft: string;
  field: RefObject<HTMLTextAreaElement | null>;
  commands: Completion[];
  source: MentionSource | undefined;
}

/** The menu of commands after a leading slash, and of files after an @. Typing opens it; a pasted, recalled or restored text does not. */
export function useCompletions({ draft, field, commands, source }: Completing) {
  const [caret, setCaret] = useState(0);
  const [openFor, setOpenFor] = useState<string>();
  const open = openFor === draft;
  const close = () => setOpenFor(undefined);
  const typed = open && source ? mentionAt(draft, caret) : undefined;
  const files = useMentions(source, typed?.query);
  const list = useSuggestions<Option>(typed ? files.found : open ? completions(draft, commands) : [], draft);

  const pick = (option: Option, goOn = false) => {
    if (!field.current) return;
    if (!("path" in option)) replaceText(field.current, `${option.name} `, 0, draft.length);
    else if (typed) {
      const unfinished = goOn && option.folder === true;
      const path = option.mention + (option.folder ? "/" : "");
      const end = typed.end + Number(!unfinished && draft[typed.end] === " ");
      replaceText(field.current, formatMention(path, unfinished) + (unfinished ? "" : " "), typed.start, end);
    }
  };

  // A key that comes before the search's answer waits for it, so that it takes neither an old match nor the message.
  const early = useRef<{ draft: string; goOn: boolean }>(undefined);
  const pickEarly = useEffectEvent(() => {
    const waiting = early.current;
    early.current = undefined;
    if (waiting?.draft === draft && list.active) pick(list.active, waiting.goOn);
  });
  useEffect(() => {
    if (!files.searching) pickEarly();
  }, [files.searching]);

  /** Reports whether the menu took the key. */
  const onKeyDown = (event: KeyboardEvent): boolean => {
    const { key, nativeEvent } = event;
    if ((!list.active && !typed) || isComposing(nativeEvent)) return false;
    list.onArrow(event);
    if (key === "Escape") {
      event.preventDefault();
      close();
    }
    const picks = (key === "Tab" || key === "Enter") && isPlain(nativeEvent) && !event.ctrlKey && !event.metaKey;
    if (picks && typed && files.searching) {
      event.preventDefault();
      early.current = { draft, goOn: key === "Tab" };
      // Enter runs a command only once its whole name is in the box.
    } else if (picks && list.active && (key === "Tab" || "path" in list.active || list.active.name !== draft)) {
      event.preventDefault();
      pick(list.active, key === "Tab");
    }
    return event.isDefaultPrevented();
  };

  return {
    list,
    pick,
    onKeyDown,
    close,
    label: typed ? "Files" : "Commands",
    note: typed && !list.active ? files.note : undefined,
    onTyped: ({ value, selectionEnd }: HTMLTextAreaElement) => {
      setOpenFor(value);
      setCaret(selectionEnd);
    },
    fieldProps: {
      ...list.fieldProps,
      onSelect: ({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>) => setCaret(currentTarget.selectionEnd),
      onBlur: close,
    },
  };
}

const panel = "absolute inset-x-0 bottom-full z-10 mb-1.5 card shadow-float";

export function Completions({ menu: { list, label, note, pick } }: { menu: ReturnType<typeof useCompletions> }) {
  if (note) {
    return (
      <p role="status" className={`${panel} px-3 py-2.5 text-faint`}>
        {note}
      </p>
    );
  }
  return (
    <Suggestions
      label={label}
      list={list}
      onPick={pick}
      className={`${panel} @container max-h-[min(264px,27vh)] overflow-y-auto p-1`}
    >
      {(option) => ("path" in option ? <FileOption {...option} /> : <CommandOption {...option} />)}
    </Suggestions>
  );
}

function CommandOption({ name, hint, detail, from }: Completion) {
  return (
    <>
      <code className="max-w-[70%] flex-none truncate text-small/5">{name}</code>
      {hint && <code className="max-w-40 flex-none truncate text-small/5 text-soft @max-[400px]:hidden">{hint}</code>}
      <span dir="auto" title={detail} className="flex-1 truncate text-left text-faint">
        {detail}
      </span>
      <span className="max-w-28 flex-none truncate text-tiny/5 text-faint">{from}</span>
    </>
  );
}

function FileOption({ label, folder, ranges }: FileName) {
  const Icon = folder ? Folder : File;
  const nameStart = label.lastIndexOf("/", label.length - 2) + 1;
  return (
    <>
      <Icon className="mt-[3px] text-faint" />
      <bdi className="max-w-[70%] flex-none truncate">
        <Marked text={label} ranges={ranges} from={nameStart} />
      </bdi>{" "}
      <bdi title={label} className="truncate text-small/5 text-faint">
        <Marked text={label} ranges={ranges} to={Math.max(0, nameStart - 1)} />
      </bdi>
    </>
  );
}
