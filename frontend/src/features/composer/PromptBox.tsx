import { clearSent, setDraft, useDraft } from "@/state/drafts";
import { IconButton } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import {
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { completions, type Completion } from "./commands";
import { isPlain, sendsMessage } from "@/ui/typing";
import { Suggestions, useSuggestions } from "./Suggestions";

interface PromptBoxProps {
  draftKey: string;
  label: string;
  placeholder: string;
  sendLabel: string;
  rows: number;
  /** Resolves to false if the text was not sent and should stay. */
  onSend: (text: string) => Promise<boolean>;
  commands: Completion[];
  /** Shown while the text is on its way, if that may take a while. */
  describeWait?: (text: string) => string | undefined;
  /** Stands for what is sent beside the text. A change to it clears the last error, which it may have mended. */
  settings?: string;
  blocked?: boolean;
  pickers: ReactNode;
  buttons?: ReactNode;
}

/** The text stays in the box until the daemon has accepted it. */
export function PromptBox({
  draftKey,
  label,
  placeholder,
  sendLabel,
  rows,
  onSend,
  commands,
  describeWait,
  settings,
  blocked,
  pickers,
  buttons,
}: PromptBoxProps) {
  const draft = useDraft(draftKey);
  const send = useMutation({ mutationFn: onSend, onSuccess: (sent, text) => sent && clearSent(draftKey, text) });
  const ready = draft.trim() !== "" && !send.isPending && !blocked;
  const clearError = useEffectEvent(() => {
    if (send.isError) send.reset();
  });
  useEffect(() => clearError(), [draft, settings]);
  const field = useGrowingField(draft);
  const [menuClosed, setMenuClosed] = useState(false);
  const menu = useSuggestions(menuClosed ? [] : completions(draft, commands), draft);
  const complete = ({ name }: Completion) => setDraft(draftKey, `${name} `);
  const wait = send.isPending && describeWait?.(send.variables);

  const onKeyDown = (event: KeyboardEvent) => {
    const enter = sendsMessage(event.nativeEvent);
    const tab = event.key === "Tab" && isPlain(event.nativeEvent);
    menu.onArrow(event);
    if (menu.active && event.key === "Escape") setMenuClosed(true);
    // Enter runs a command only once its whole name is in the box.
    if (menu.active && (tab || (enter && menu.active.name !== draft))) {
      event.preventDefault();
      complete(menu.active);
    } else if (enter) {
      event.preventDefault();
      if (ready) send.mutate(draft);
    }
  };

  return (
    <div className="space-y-2">
      <Problem error={send.error} />
      <div className="relative card has-[textarea:focus]:border-line-strong has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/15">
        <Suggestions
          label="Commands"
          list={menu}
          onPick={complete}
          className="absolute inset-x-0 bottom-full z-10 mb-1.5 card p-1 shadow-float"
        >
          {({ name, detail }) => (
            <>
              <code className="flex-none text-small/5">{name}</code>
              <span className="truncate text-faint">{detail}</span>
            </>
          )}
        </Suggestions>
        <textarea
          ref={field}
          autoFocus
          aria-label={label}
          placeholder={placeholder}
          rows={rows}
          value={draft}
          onChange={(event) => {
            setDraft(draftKey, event.target.value);
            setMenuClosed(false);
          }}
          onKeyDown={onKeyDown}
          onFocus={() => setMenuClosed(false)}
          onBlur={() => setMenuClosed(true)}
          {...menu.fieldProps}
          className="block max-h-[40vh] w-full resize-none px-3.5 pt-2.5 text-prose outline-none"
        />
        <div className="flex items-center gap-1.5 p-2 pl-1.5">
          <div className="flex min-w-0 flex-1">{pickers}</div>
          {wait && (
            <span role="status" className="flex-none text-small text-faint">
              {wait}
            </span>
          )}
          {buttons}
          <IconButton
            look={ready ? "primary" : "plain"}
            icon={ArrowUp}
            label={sendLabel}
            disabled={!ready}
            onClick={() => send.mutate(draft)}
          />
        </div>
      </div>
    </div>
  );
}

// WebKitGTK has no field-sizing.
function useGrowingField(text: string) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const element = field.current;
    if (!element) return;
    element.style.height = "auto";
    if (text) element.style.height = `${element.scrollHeight}px`;
  }, [text]);
  return field;
}
