import { RightClickMenu } from "@/ui/Menu";
import type { Terminal } from "@xterm/xterm";
import { ClipboardPaste, Copy, Search, TextSelect } from "lucide-react";
import {
  use,
  useCallback,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { useConnection } from "@/state/connection";
import { attach, type Attachment, type AttachmentState } from "./attachment";
import { copy, paste, pasteFromEvent } from "./clipboard";
import { createEmulator, fontLoaded, type Emulator } from "./emulator";
import { FindBar } from "./FindBar";
import { isStray, terminalAction } from "./keys";
import type { TerminalViewProps } from "./TerminalView";

/** A program redraws for each size, so it gets only the one at which a drag rests. */
const resizeDelayMs = 80;

export default function Screen({ id, host, label, shown = true, handle, renderEnd }: TerminalViewProps) {
  use(fontLoaded);
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [emulator, setEmulator] = useState<Emulator>();
  const [finding, setFinding] = useState(false);
  const findField = useRef<HTMLInputElement>(null);
  const wayOut = useRef<HTMLParagraphElement>(null);
  const { state, claimSize } = useAttachment({ id, host }, emulator, element, shown);

  const find = () => {
    flushSync(() => setFinding(true));
    findField.current?.focus();
    findField.current?.select();
  };
  const isForProgram = useEffectEvent((xterm: Terminal, event: KeyboardEvent) => {
    if (isStray(event)) {
      event.preventDefault();
      return false;
    }
    const action = terminalAction(event, xterm.buffer.active.type === "alternate");
    if (!action || action === "paste") return !action; // the web view pastes by itself, and needs no permission to
    event.preventDefault();
    if (event.type !== "keydown") return false;
    if (action === "copy") copy(xterm);
    if (action === "find") find();
    if (action === "newLine") xterm.input("\x1b\r");
    if (action === "leave") wayOut.current?.focus();
    return false;
  });
  const mount = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const created = createEmulator(element);
    setElement(element);
    setEmulator(created);
    return created.dispose;
  }, []);
  useEffect(() => {
    if (!emulator) return;
    const { xterm } = emulator;
    xterm.attachCustomKeyEventHandler((event) => isForProgram(xterm, event));
    xterm.textarea?.setAttribute("aria-label", label);
  }, [emulator, label]);
  useImperativeHandle(
    emulator && handle,
    () => ({ id, focus: () => emulator?.xterm.focus(), type: (keys) => emulator?.xterm.input(keys), find }),
    [id, emulator],
  );

  const menu = () => {
    if (!emulator) return [];
    const { xterm } = emulator;
    return [
      [
        ...(xterm.hasSelection() ? [{ label: "Copy", icon: Copy, run: () => copy(xterm) }] : []),
        { label: "Paste", icon: ClipboardPaste, run: () => paste(xterm) },
        { label: "Select all", icon: TextSelect, run: () => xterm.selectAll() },
      ],
      [{ label: "Find", icon: Search, run: () => void setTimeout(find) }], // once the menu has given the focus back
    ];
  };
  const trouble = {
    reconnecting: "Reconnecting… What you type is not sent.",
    closed: "This terminal has been closed.",
  };
  return (
    <div className="relative isolate flex min-h-0 min-w-0 flex-1 flex-col">
      {finding && emulator && (
        <FindBar
          search={emulator.search}
          field={findField}
          onClose={() => {
            setFinding(false);
            emulator.xterm.focus();
          }}
        />
      )}
      <div className="relative min-h-0 flex-1">
        <RightClickMenu groups={menu}>
          <div
            dir="ltr"
            data-keeps-keys
            data-terminal={state.status}
            className="absolute inset-y-2 right-0.5 left-3 overflow-hidden font-mono [&_.xterm-viewport]:overflow-hidden! [&_.xterm-viewport]:bg-page!"
            onFocus={claimSize}
            onPasteCapture={(event) => emulator && pasteFromEvent(emulator.xterm, event)}
          >
            <div ref={mount} className="size-full" />
          </div>
        </RightClickMenu>
      </div>
      <p
        ref={wayOut}
        tabIndex={-1}
        className="absolute right-3 bottom-2 z-20 card px-2 text-small text-soft not-focus:sr-only"
      >
        Tab moves on. Shift+Tab goes back in.
      </p>
      {(state.status === "reconnecting" || state.status === "closed") && (
        <p role="status" className="flex-none border-t bg-inset px-3 py-2 text-small text-soft">
          {trouble[state.status]}
        </p>
      )}
      {state.status === "attached" && !state.terminal.running && renderEnd?.(state.terminal)}
    </div>
  );
}

function useAttachment(
  { id, host }: Pick<TerminalViewProps, "id" | "host">,
  emulator: Emulator | undefined,
  element: HTMLElement | null,
  shown: boolean,
) {
  const [state, setState] = useState<AttachmentState>({ status: "connecting" });
  const attachment = useRef<Attachment>(undefined);
  const client = useConnection(({ client, status }) => (status === "online" ? client : undefined));
  const isShown = useEffectEvent(() => shown);
  // Before the handle is given out, through which keys may come at once.
  useLayoutEffect(() => {
    if (!emulator || !client) return;
    attachment.current = attach({ client, id, host, emulator, isShown: () => isShown(), onState: setState });
    return attachment.current.detach;
  }, [client, id, host, emulator]);
  useEffect(() => {
    if (!element || !shown) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(() => attachment.current?.claimSize(), resizeDelayMs);
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      clearTimeout(timer);
    };
  }, [element, shown]);
  const now: AttachmentState = client ? state : { status: "reconnecting" };
  return { state: now, claimSize: () => attachment.current?.claimSize() };
}
