import { api } from "@/state/connection";
import { usePanelRequest, type PaneProps } from "@/state/panels";
import { matches } from "@/ui/keys";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import type { Desktop } from "@sdk";
import clsx from "clsx";
import { useRef, useState, type KeyboardEvent } from "react";
import { DesktopBar } from "./DesktopBar";
import { releaseKeys, type DesktopAction } from "./feature";
import { keysymsOf } from "./keysyms";
import { useDesktopStep } from "./useDesktop";
import { useViewer } from "./useViewer";

const maxTyped = 2000;

/** A desktop that is running. */
export function DesktopView({ agent: { id }, shown, desktop }: PaneProps & { desktop: Desktop }) {
  const [screen, setScreen] = useState<HTMLDivElement | null>(null);
  const pane = useRef<HTMLDivElement>(null);
  const { rfb, controlling = false, dropped, control, actualSize, setActualSize } = useViewer(id, screen, shown);
  const step = useDesktopStep(id);
  const recording = desktop.recording === true;

  const run = (failure: string, request: () => Promise<unknown>, done?: string) => {
    if (step.isPending) return;
    const announce = () => done && showToast({ level: "done", title: done });
    step.mutateAsync(request).then(announce, (thrown: unknown) => showFailure(failure, thrown));
  };
  const focusBar = () => pane.current?.querySelector<HTMLElement>("[data-main]")?.focus();
  const act = (action: DesktopAction) => {
    if (action === "control-desktop") control(!controlling);
    else if (action === "stop-desktop") run("Could not stop the desktop", () => api().stopDesktop(id));
    else if (action === "screenshot-desktop")
      run("Could not take a screenshot", () => api().screenshotDesktop(id), "The screenshot is in the conversation");
    else if (action !== "record-desktop") focusBar();
    else if (recording)
      run("Could not save the recording", () => api().stopRecording(id), "The recording is in the conversation");
    else run("Could not record", () => api().startRecording(id));
  };
  usePanelRequest(id, "desktop", rfb || dropped ? ({ action = "focus" }) => act(action as DesktopAction) : undefined);

  const releaseOnKeys = (event: KeyboardEvent) => {
    if (!controlling || !matches(releaseKeys, event)) return;
    event.preventDefault();
    event.stopPropagation();
    control(false);
    focusBar();
  };
  const typeClipboard = async () => {
    // The window reads it itself, since WebKit would ask again for text that another program copied.
    const keys = keysymsOf(await (window.runtime?.ClipboardGetText() ?? navigator.clipboard.readText()));
    if (keys.length === 0 || keys.length > maxTyped) {
      showToast({ level: "info", title: `The clipboard must hold some text, of at most ${maxTyped} characters` });
      return;
    }
    for (const key of keys) rfb?.sendKey(key, null);
    rfb?.focus({ preventScroll: true });
  };

  const unconnected = dropped ? "reconnecting" : "connecting";
  return (
    <div ref={pane} className="flex min-h-0 flex-1 flex-col" onKeyDownCapture={releaseOnKeys}>
      <DesktopBar
        stance={controlling ? "controlling" : rfb ? "watching" : unconnected}
        recording={recording}
        busy={step.isPending}
        actualSize={actualSize}
        onResize={setActualSize}
        act={act}
        onTypeClipboard={() => toastOnFailure("Could not read the clipboard", typeClipboard())}
      />
      <div className="relative min-h-0 flex-1 bg-inset">
        <div
          ref={setScreen}
          role={controlling ? "application" : "img"}
          aria-label={`The agent’s screen, ${desktop.width} by ${desktop.height}`}
          className={clsx(
            "absolute [&_canvas]:rounded-sm",
            actualSize ? "inset-0" : "inset-2 *:overflow-visible!",
            rfb && "[&_canvas]:ring-1",
            controlling
              ? "[&_canvas]:ring-accent [&_canvas:focus]:ring-2"
              : "[&_canvas]:pointer-events-none [&_canvas]:ring-line-strong",
          )}
        />
      </div>
    </div>
  );
}
