import { Button, IconButton } from "@/ui/Button";
import { keysLabel } from "@/ui/keys";
import clsx from "clsx";
import { Camera, CircleStop, ClipboardPaste, Eye, MousePointerClick, Power, Scan, Unplug, Video } from "lucide-react";
import { releaseKeys, type DesktopAction } from "./feature";

const stances = {
  connecting: { icon: Unplug, text: "Connecting" },
  reconnecting: { icon: Unplug, text: "Reconnecting" },
  watching: { icon: Eye, text: "Watching" },
  controlling: { icon: MousePointerClick, text: "In control" },
};

interface DesktopBarProps {
  stance: keyof typeof stances;
  recording: boolean;
  busy: boolean;
  actualSize: boolean;
  onResize: (actualSize: boolean) => void;
  act: (action: DesktopAction) => void;
  onTypeClipboard: () => void;
}

export function DesktopBar({ stance, recording, busy, actualSize, onResize, act, onTypeClipboard }: DesktopBarProps) {
  const { icon: Icon, text } = stances[stance];
  const controlling = stance === "controlling";
  return (
    <div className="@container flex h-10 flex-none items-center gap-1 border-b pr-2 pl-3">
      <p role="status" className="flex min-w-0 flex-1 items-center gap-1.5 text-small text-soft">
        <Icon className={clsx(controlling && "text-accent")} />
        <span className={clsx("truncate", controlling && "@max-lg:sr-only")}>{text}</span>
        {controlling && <span className="truncate text-faint">{keysLabel(releaseKeys)} releases</span>}
        {recording && <span className="font-medium text-failed @max-lg:sr-only">Recording</span>}
      </p>
      {controlling && <IconButton icon={ClipboardPaste} label="Type the clipboard" onClick={onTypeClipboard} />}
      <IconButton icon={Scan} label="Actual size" aria-pressed={actualSize} onClick={() => onResize(!actualSize)} />
      <IconButton icon={Camera} label="Take a screenshot" onClick={() => act("screenshot-desktop")} />
      <IconButton
        icon={recording ? CircleStop : Video}
        label={recording ? "Stop recording" : "Record"}
        className={clsx(recording && "text-failed!")}
        onClick={() => act("record-desktop")}
      />
      <Button
        small
        data-main
        look={controlling ? "plain" : "primary"}
        busy={stance === "connecting" || stance === "reconnecting"}
        onClick={() => act("control-desktop")}
      >
        {controlling ? "Release" : "Take control"}
      </Button>
      <Button small icon={Power} busy={busy} onClick={() => act("stop-desktop")}>
        <span className="@max-sm:sr-only">Stop</span>
      </Button>
    </div>
  );
}
