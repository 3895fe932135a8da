import { useSize } from "@/ui/useSize";
import clsx from "clsx";
import { useRef } from "react";
import { useFocusGuard } from "./useFocusGuard";
import type { Width } from "./view";

export const pixels = { narrow: 390, wide: 1280 };

// The page keeps its own origin, which is never ours. It gets no pop-up, dialog or download, and cannot navigate the window.
const sandbox = "allow-scripts allow-same-origin allow-forms";

/** A width that the pane lacks is drawn smaller, so that the page still lays itself out for it. */
export function PageFrame({ url, name, width }: { url: string; name: string; width: Width }) {
  const [measure, room] = useSize();
  const frame = useRef<HTMLIFrameElement>(null);
  useFocusGuard(frame);
  const wanted = width === "fit" ? undefined : pixels[width];
  const scale = wanted && room ? Math.min(1, room.width / wanted) : 1;
  return (
    <div ref={measure} className="relative min-h-0 flex-1 overflow-hidden bg-inset">
      <iframe
        ref={frame}
        src={url}
        title={`The page of ${name}`}
        sandbox={sandbox}
        referrerPolicy="no-referrer"
        className={clsx(
          "absolute top-0 left-1/2 origin-top -translate-x-1/2 bg-[#fff] scheme-light",
          wanted && "ring ring-line",
        )}
        style={{ width: wanted ?? "100%", height: `${100 / scale}%`, scale }}
      />
    </div>
  );
}
