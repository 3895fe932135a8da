import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { FileLabel } from "./FileLabel";
import type { ReviewFile } from "./loadReview";

export function FileList({ files, onPick }: { files: ReviewFile[]; onPick: (id: string) => void }) {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 26,
    paddingStart: 4,
    paddingEnd: 4,
    overscan: 8,
  });
  return (
    <nav
      ref={scroller}
      aria-label="Changed files"
      className="max-h-[min(174px,22vh)] flex-none overflow-y-auto border-t px-2"
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start, size }) => {
          const file = files[index];
          if (!file) return null;
          return (
            <button
              key={file.id}
              type="button"
              onClick={() => onPick(file.id)}
              className="absolute flex w-full items-center gap-2 rounded-md px-2 hover:bg-hover"
              style={{ top: start, height: size }}
            >
              <FileStatusIcon status={file.change.status} />
              <FileLabel change={file.change} />
            </button>
          );
        })}
      </div>
    </nav>
  );
}
