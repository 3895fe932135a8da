import { clearSent, composerMark, focusComposer, setDraft, useDraft } from "@/state/drafts";
import type { Steering } from "@/state/steering";
import { useInActiveTile } from "@/state/tiles";
import { Button, IconButton } from "@/ui/Button";
import { GrowingField } from "@/ui/GrowingField";
import { hasModifier, modifierName } from "@/ui/keys";
import { Pictures } from "@/ui/Pictures";
import { Problem } from "@/ui/Problem";
import { isPlain, sendsMessage } from "@/ui/typing";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowUp, Paperclip } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { completions, type Completion } from "./commands";
import { imageTypes, removeImage, useImages } from "./images";
import { Suggestions, useSuggestions } from "./Suggestions";
import { useAttaching } from "./useAttaching";

interface PromptBoxProps {
  draftKey: string;
  label: string;
  placeholder: string;
  sendLabel: string;
  rows: number;
  /** Resolves to false if the text was not sent and should stay. */
  onSend: (text: string, steer: boolean) => Promise<boolean>;
  /** Set while there is a turn to steer. */
  steering?: Steering;
  /** Why the harness takes no images, if it takes none. */
  imageRefusal?: string;
  commands: Completion[];
  /** Shown while the text is on its way, if that may take a while. */
  describeWait?: (text: string) => string | undefined;
  /** Stands for what is sent beside the text. A change to it clears the last error, which it may have mended. */
  settings?: string;
  blocked?: boolean;
  /** Joined to the top of the box. */
  tray?: ReactNode;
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
  steering,
  imageRefusal,
  commands,
  describeWait,
  settings,
  blocked,
  tray,
  pickers,
  buttons,
}: PromptBoxProps) {
  const draft = useDraft(draftKey);
  const images = useImages(draftKey);
  const attaching = useAttaching(draftKey, imageRefusal);
  const send = useMutation({
    mutationFn: ({ text, steer }: { text: string; steer: boolean }) => onSend(text, steer),
    onSuccess: (sent, { text }) => sent && clearSent(draftKey, text),
  });
  const ready = draft.trim() !== "" && !send.isPending && !blocked;
  const inActiveTile = useInActiveTile();
  const submit = (steer: boolean) => {
    if (ready) send.mutate({ text: draft, steer });
    focusComposer();
  };
  const clearError = useEffectEvent(() => {
    if (send.isError) send.reset();
    if (attaching.error) attaching.reset();
  });
  useEffect(() => clearError(), [draft, settings]);
  const [menuClosed, setMenuClosed] = useState(false);
  const menu = useSuggestions(menuClosed ? [] : completions(draft, commands), draft);
  const complete = ({ name }: Completion) => setDraft(draftKey, `${name} `);
  const wait = send.isPending && describeWait?.(send.variables.text);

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
      submit(steering !== undefined && hasModifier(event));
    }
  };

  return (
    <div className="flex-none">
      <div className="mb-2 empty:hidden">
        <Problem error={attaching.error ?? send.error} />
      </div>
      {tray}
      <div
        className={clsx(
          "relative card has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/15",
          attaching.dragging ? "border-accent" : "has-[textarea:focus]:border-line-strong",
        )}
      >
        <Suggestions
          label="Commands"
          list={menu}
          onPick={complete}
          className="absolute inset-x-0 bottom-full z-10 mb-1.5 max-h-[min(264px,24vh)] overflow-y-auto card p-1 shadow-float"
        >
          {({ name, hint, detail }) => (
            <>
              <code className="flex-none text-small/5">{name}</code>
              {hint && <code className="max-w-40 flex-none truncate text-small/5 text-soft">{hint}</code>}
              <span className="truncate text-faint">{detail}</span>
            </>
          )}
        </Suggestions>
        <Pictures
          pictures={images}
          className="max-h-36 overflow-y-auto px-3.5 pt-3"
          onRemove={(id) => {
            removeImage(draftKey, id);
            send.reset();
            focusComposer();
          }}
        />
        <div className="flex items-end">
          <GrowingField
            {...composerMark}
            autoFocus={inActiveTile}
            aria-label={label}
            placeholder={attaching.dragging ? "Drop images to attach them" : placeholder}
            rows={rows}
            value={draft}
            onChange={(event) => {
              setDraft(draftKey, event.target.value);
              setMenuClosed(false);
            }}
            onKeyDown={onKeyDown}
            onPaste={attaching.onPaste}
            onFocus={() => setMenuClosed(false)}
            onBlur={() => setMenuClosed(true)}
            {...menu.fieldProps}
            className="max-h-[36vh] px-3.5 pt-2.5 text-prose outline-none"
          />
          {steering && draft.trim() !== "" && !menu.active && (
            <Button
              small
              className="mr-2"
              title={steering.detail}
              aria-label={steering.label}
              disabled={!ready}
              onClick={() => submit(true)}
            >
              {steering.label}
              <kbd className="font-sans text-tiny font-normal text-faint">{modifierName} Enter</kbd>
            </Button>
          )}
        </div>
        <div className="flex items-center gap-1.5 p-2 pl-1.5">
          <div className="@container flex min-w-0 flex-1">
            <AttachButton refusal={imageRefusal} onPick={attaching.attach} />
            {/* Short of room, the pickers that have an icon keep only that. */}
            <div className="flex min-w-0 *:has-[svg+span]:flex-none @max-[360px]:[&_svg+span]:hidden">{pickers}</div>
          </div>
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
            onClick={() => submit(false)}
          />
        </div>
      </div>
    </div>
  );
}

function AttachButton({ refusal, onPick }: { refusal?: string; onPick: (files: File[]) => void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton
        icon={Paperclip}
        label="Attach images"
        title={refusal ?? "Attach images"}
        // Picking nothing shows the refusal, before any time is spent on finding a file.
        onClick={() => (refusal ? onPick([]) : input.current?.click())}
      />
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept={imageTypes}
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          target.value = "";
          focusComposer();
        }}
      />
    </>
  );
}
