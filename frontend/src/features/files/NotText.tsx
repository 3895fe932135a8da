import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { formatBytes } from "@/ui/format";
import type { ApiError, FileRef, ReadFile } from "@sdk";
import { Binary, FileQuestionMark, FileX, SquareArrowOutUpRight, Weight } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Aim } from "./Editor";
import { ImageFile } from "./ImageFile";
import { nameOf } from "./paths";

interface NotTextProps {
  agentId: string;
  file: FileRef;
  disk: ReadFile | undefined;
  failure: ApiError | undefined;
  aim: Aim | undefined;
  onAim: (aim: undefined) => void;
  toIde: () => void;
  retry: () => void;
}

/** An image, or why a file cannot be edited. */
export function NotText({ aim, onAim, ...shown }: NotTextProps) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (aim?.focus) frame.current?.focus();
    if (aim) onAim(undefined);
  }, [aim, onAim]);
  return (
    <div
      ref={frame}
      role="group"
      aria-label={nameOf(shown.file.path)}
      tabIndex={0}
      className="flex min-h-0 flex-1 flex-col overflow-auto"
    >
      <Content {...shown} />
    </div>
  );
}

function Content({ agentId, file, disk, failure, toIde, retry }: Omit<NotTextProps, "aim" | "onAim">) {
  if (!disk) {
    const gone = failure?.code === "not_found";
    return (
      <Empty
        icon={gone ? FileX : FileQuestionMark}
        title={gone ? "This file is gone" : "Could not open this file"}
        action={<Button onClick={retry}>Try again</Button>}
      >
        {failure?.message}
      </Empty>
    );
  }
  const size = formatBytes(disk.size);
  if (disk.kind === "image") return <ImageFile agentId={agentId} file={file} disk={disk} />;
  const action = (
    <Button icon={SquareArrowOutUpRight} onClick={toIde}>
      Open it in your IDE
    </Button>
  );
  return disk.kind === "binary" ? (
    <Empty icon={Binary} title="This is a binary file" action={action}>
      Its {size} are not text, so the editor cannot show them.
    </Empty>
  ) : (
    <Empty icon={Weight} title="This file is too large" action={action}>
      It has {size}. The editor opens text of up to 5 MiB, and images of up to 20 MiB.
    </Empty>
  );
}
