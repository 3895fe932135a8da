import clsx from "clsx";
import { Command } from "cmdk";
import { Search, type LucideIcon } from "lucide-react";
import { Dialog } from "radix-ui";
import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { hasModifier, matches } from "./keys";
import { Problem } from "./Problem";
import { isComposing } from "./typing";

export interface Choice {
  /** Unique in the whole list. */
  id: string;
  content: ReactNode;
  /** Called once the dialog has closed and given the focus back, so it may move the focus on. */
  run: (withModifier: boolean) => void;
  keepsOpen?: boolean;
  /** It answers what was typed earlier. */
  stale?: boolean;
}

export interface ChoiceGroup {
  heading?: string;
  choices: Choice[];
}

interface ListDialogProps {
  title: string;
  placeholder: string;
  icon?: LucideIcon;
  typed: string;
  onTyped: (typed: string) => void;
  groups: ChoiceGroup[];
  /** More choices are on their way. Enter waits for them, if it has no fresh one to take. */
  loading?: boolean;
  /** Shown in place of an empty list. */
  empty: ReactNode;
  error?: unknown;
  footer?: ReactNode;
  wide?: boolean;
  /** The keys that opened it, which close it again. */
  toggleKeys?: string[];
  onClose: () => void;
}

/** More than fit. Drawing the rest waits until the list is scrolled, since each key would pay for it. */
const drawnAtFirst = 16;
const rowHeight = 32;

/** A field over a list of choices, open for as long as it is mounted. The caller filters and orders them. */
export function ListDialog(props: ListDialogProps) {
  const { title, placeholder, icon: Icon = Search, typed, onTyped, loading, error, footer, onClose } = props;
  const [opener] = useState(document.activeElement);
  const groups = props.groups.filter(({ choices }) => choices.length > 0);
  const choices = groups.flatMap((group) => group.choices);
  const [moved, setMoved] = useState<{ typed: string; to: string }>();
  const chosen = choices.find(({ id }) => moved?.typed === typed && id === moved.to) ?? choices[0];
  const [browsed, setBrowsed] = useState<string>();
  const drawn = new Set(browsed === typed ? choices : choices.slice(0, drawnAtFirst));

  const close = () => {
    flushSync(onClose);
    if (opener instanceof HTMLElement) opener.focus();
  };
  const pick = (choice: Choice, withModifier: boolean) => {
    if (!choice.keepsOpen) close();
    choice.run(withModifier);
  };

  const earlyEnter = useRef<{ typed: string; withModifier: boolean }>(undefined);
  const takeEarlyEnter = useEffectEvent(() => {
    const early = earlyEnter.current;
    earlyEnter.current = undefined;
    if (early?.typed === typed && chosen && !chosen.stale) queueMicrotask(() => pick(chosen, early.withModifier));
  });
  useEffect(() => {
    if (!loading) takeEarlyEnter();
  }, [loading]);
  const onKeyDown = (event: KeyboardEvent) => {
    if (!event.repeat && props.toggleKeys?.some((keys) => matches(keys, event))) {
      event.preventDefault();
      close();
    }
    if (event.key === "Home" || event.key === "End") event.stopPropagation(); // they move the caret
    // cmdk steps only among the choices that are drawn.
    const edge = { ArrowUp: choices[0], ArrowDown: choices[drawnAtFirst - 1] }[event.key];
    if (edge && (edge === chosen || event.metaKey)) flushSync(() => setBrowsed(typed));
    if (event.key !== "Enter" || isComposing(event.nativeEvent)) return;
    event.preventDefault();
    if (event.repeat) return; // the Enter that opened this list
    if (chosen && !chosen.stale) pick(chosen, hasModifier(event));
    else if (loading) earlyEnter.current = { typed, withModifier: hasModifier(event) };
  };

  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className={clsx(
            "fixed top-[14vh] left-1/2 z-30 max-w-[92vw] -translate-x-1/2 overflow-hidden card shadow-float outline-none",
            props.wide ? "w-[720px]" : "w-[620px]",
          )}
          onCloseAutoFocus={(event) => event.preventDefault()}
        >
          <Dialog.Title className="sr-only">{title}</Dialog.Title>
          <Command
            loop
            label={title}
            shouldFilter={false}
            vimBindings={false}
            value={chosen?.id ?? ""}
            onValueChange={(to) => setMoved({ typed, to })}
            className="outline-none"
          >
            <div className="flex h-11 items-center gap-2.5 border-b px-3.5">
              <Icon className="text-faint" />
              <Command.Input
                dir="auto"
                maxLength={1000}
                placeholder={placeholder}
                className="h-full min-w-0 flex-1 text-prose outline-none"
                value={typed}
                onValueChange={(now) => {
                  setBrowsed(undefined);
                  setMoved(undefined);
                  onTyped(now);
                }}
                onKeyDown={onKeyDown}
              />
            </div>
            <Command.List
              label="Results"
              hidden={choices.length === 0}
              className="max-h-[min(420px,60vh)] scroll-py-1.5 overflow-y-auto p-1.5"
              onMouseDown={(event) => event.preventDefault()} // typing goes on after a click
              onScroll={({ currentTarget }) => currentTarget.scrollTop > rowHeight && setBrowsed(typed)}
            >
              {groups
                .filter(({ choices }) => choices.some((choice) => drawn.has(choice)))
                .map(({ heading, choices }) => (
                  <Command.Group
                    key={heading ?? ""}
                    heading={heading && <p className="px-2 pt-2 pb-1 text-small font-medium text-faint">{heading}</p>}
                  >
                    {choices
                      .filter((choice) => drawn.has(choice))
                      .map((choice) => (
                        <Command.Item
                          key={choice.id}
                          value={choice.id}
                          className="flex min-h-8 cursor-pointer items-center gap-2.5 rounded-md px-2 data-[selected=true]:bg-selected"
                          onSelect={() => pick(choice, false)}
                        >
                          {choice.content}
                        </Command.Item>
                      ))}
                  </Command.Group>
                ))}
            </Command.List>
            <p role="status" className="px-3.5 py-3 text-soft empty:hidden">
              {choices.length === 0 && !error && (loading ? "Looking…" : props.empty)}
            </p>
            <div className="p-1.5 empty:hidden">
              <Problem error={error} />
            </div>
            {footer && <div className="flex h-8 items-center gap-4 border-t px-3.5 text-small text-soft">{footer}</div>}
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
