import { clearSent, composerMark, focusComposer, setDraft, useComposerAction, useDraft } from "@/state/drafts";
import type { Steering } from "@/state/steering";
import { useInActiveTile } from "@/state/tiles";
import { Button, IconButton } from "@/ui/Button";
import { GrowingField } from "@/ui/GrowingField";
import { hasModifier, modifierName } from "@/ui/keys";
import { Pictures } from "@/ui/Pictures";
import { Problem } from "@/ui/Problem";
import { Shortcut } from "@/ui/Shortcut";
import { sendsMessage } from "@/ui/typing";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowUp, Paperclip } from "lucide-react";
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode } from "react";
import type { Completion } from "./commands";
import { Completions, useCompletions } from "./Completions";
import { insertWords, replaceText } from "./editing";
import { afterSending, asideKey, backToDraft, remember } from "./history";
import { onHistoryKey } from "./historyKeys";
import { imageTypes, removeImage, useImages } from "./images";
import { useAttaching } from "./useAttaching";
import { useUsersFolders, type MentionSource } from "./useMentions";

interface PromptBoxProps {
  draftKey: string;
  label: string;
  placeholder: string;
  sendLabel: string;
  rows: number;
  /** Resolves to false if the text was not sent and should stay. */
  onSend: (text: string, withModifier: boolean) => Promise<boolean>;
  /** Set while there is a turn to steer. */
  steering?: Steering;
  /** Why the harness takes no images, if it takes none. */
  imageRefusal?: string;
  /** Leaves the paperclip out. */
  textOnly?: boolean;
  commands: Completion[];
  mentions: MentionSource | undefined;
  /** Shown while the text is on its way, if that may take a while. */
  describeWait?: (text: string) => string | undefined;
  /** Stands for what is sent beside the text. A change to it clears the last error, which it may have mended. */
  settings?: string;
  blocked?: boolean;
  /** Set while there is something to send without any text. */
  optional?: boolean;
  /** Joined to the top of the box. */
  tray?: ReactNode;
  pickers: ReactNode;
  buttons?: ReactNode;
}

/** The text stays in the box until onSend has taken it. */
export function PromptBox({
  draftKey,
  label,
  placeholder,
  sendLabel,
  rows,
  onSend,
  steering,
  imageRefusal,
  textOnly,
  commands,
  mentions,
  describeWait,
  settings,
  blocked,
  optional,
  tray,
  pickers,
  buttons,
}: PromptBoxProps) {
  const draft = useDraft(draftKey);
  const images = useImages(draftKey);
  const field = useRef<HTMLTextAreaElement>(null);
  const attaching = useAttaching({ draftKey, refusal: imageRefusal, field, roots: useUsersFolders(mentions) });
  const send = useMutation({
    mutationFn: async ({ text, withModifier }: { text: string; withModifier: boolean }) => {
      if (!(await onSend(text, withModifier))) return;
      remember(draftKey, text);
      clearSent(draftKey, text);
      afterSending(draftKey);
    },
  });
  const ready = (draft.trim() !== "" || optional === true) && !send.isPending && !blocked;
  const inActiveTile = useInActiveTile();
  const submit = (withModifier: boolean) => {
    if (ready) send.mutate({ text: draft, withModifier });
    focusComposer();
  };
  const clearError = useEffectEvent(() => {
    if (send.isError) send.reset();
    if (attaching.error) attaching.reset();
  });
  useEffect(() => clearError(), [draft, settings]);
  const menu = useCompletions({ draft, field, commands, source: mentions });
  const wait = send.isPending && describeWait?.(send.variables.text);
  useComposerAction("mention", mentions && (() => field.current && insertWords(field.current, "@")));
  useComposerAction("listCommands", draft === "" ? () => field.current && replaceText(field.current, "/") : undefined);

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (menu.onKeyDown(event) || onHistoryKey(draftKey, event) || !sendsMessage(event.nativeEvent)) return;
    event.preventDefault();
    submit(hasModifier(event));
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
        <Completions menu={menu} />
        <DraftAside draftKey={draftKey} />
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
            ref={field}
            autoFocus={inActiveTile}
            aria-label={label}
            placeholder={attaching.dragging ? "Drop images to attach them" : placeholder}
            rows={rows}
            value={draft}
            onChange={({ target, nativeEvent }) => {
              setDraft(draftKey, target.value);
              if (!(nativeEvent instanceof InputEvent && nativeEvent.inputType === "insertFromPaste"))
                menu.onTyped(target);
            }}
            onKeyDown={onKeyDown}
            onPaste={(event) => {
              attaching.onPaste(event);
              menu.close(); // or Enter would swap a pasted path for its nearest match
            }}
            {...menu.fieldProps}
            className={clsx("max-h-[36vh] px-3.5 pt-2.5 text-prose outline-none", rows === 1 && "placeholder:truncate")}
          />
          {steering && draft.trim() !== "" && !menu.list.active && (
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
            {!textOnly && <AttachButton refusal={imageRefusal} onPick={attaching.attach} />}
            {/* Short of room, the pickers that have an icon keep only that, and then all lose their arrows. */}
            <div className="flex min-w-0 *:has-[svg+span]:flex-none @max-[360px]:[&_svg+span]:hidden @max-[240px]:*:px-1.5 @max-[240px]:[&_span+svg]:hidden">
              {pickers}
            </div>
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

/** Says where the draft has gone while the box shows an earlier message. */
function DraftAside({ draftKey }: { draftKey: string }) {
  if (!useDraft(asideKey(draftKey))) return null;
  const back = () => {
    backToDraft(draftKey);
    focusComposer();
  };
  return (
    <div className="flex items-center gap-2 border-b py-1 pr-1.5 pl-3.5">
      <p role="status" className="flex-1 truncate text-small text-faint">
        Your draft is kept. This is an earlier message.
      </p>
      <Button small look="quiet" onClick={back}>
        Back to draft <Shortcut keys="Escape" />
      </Button>
    </div>
  );
}

function AttachButton({ refusal, onPick }: { refusal?: string; onPick: (files: File[]) => void }) {
  const input = useRef<HTMLInputElement>(null);
  // Picking nothing shows the refusal, before any time is spent on finding a file.
  const pick = () => (refusal ? onPick([]) : input.current?.click());
  useComposerAction("attach", pick);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach images" title={refusal ?? "Attach images"} onClick={pick} />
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
