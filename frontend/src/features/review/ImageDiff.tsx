import { api } from "@/state/connection";
import { decode, Drawn } from "@/ui/Pictures";
import { ApiError, type DiffSide, type FileChange, type Range } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { formatSize } from "./fileNotes";

interface ImageDiffProps {
  agentId: string;
  range: Range;
  change: FileChange;
}

const longestSide = 1200;
/** Shows where an image is transparent. */
const checks = "bg-[repeating-conic-gradient(var(--color-selected)_0_25%,var(--color-page)_0_50%)] bg-size-[16px_16px]";

export function ImageDiff(props: ImageDiffProps) {
  const { oldBlob, newBlob } = props.change;
  return (
    <div className="flex justify-center gap-3 border-b p-4">
      {oldBlob && oldBlob !== newBlob && <Version {...props} side="old" />}
      {newBlob && <Version {...props} side="new" />}
    </div>
  );
}

function Version({ agentId, range, change, side }: ImageDiffProps & { side: DiffSide }) {
  const [label, blob, size] =
    side === "old" ? ["Before", change.oldBlob, change.oldSize] : ["After", change.newBlob, change.newSize];
  const name = `${change.path}, ${label.toLowerCase()}`;
  const { data, error } = useQuery({
    queryKey: ["review-image", blob],
    queryFn: () => decode({ id: name, name, load: () => api().sideBytes(agentId, range, change, side) }, longestSide),
    gcTime: 30_000,
  });
  return (
    <figure className="max-w-xl min-w-0 flex-1 space-y-1.5 text-center text-small">
      {/* Its height is fixed, so that the files below stay put while it loads. */}
      <div className="flex h-52 items-center justify-center rounded-md border bg-inset p-2 text-soft">
        {data && <Drawn source={data} name={name} className={`max-h-full max-w-full ${checks}`} />}
        {error && (error instanceof ApiError ? error.message : "This is not an image that can be shown here.")}
      </div>
      <figcaption className="text-faint">
        <span className={clsx("font-medium", side === "old" ? "text-failed" : "text-done")}>{label}</span> ·{" "}
        {data && `${data.width} × ${data.height} · `}
        {formatSize(size)}
      </figcaption>
    </figure>
  );
}
