import { api } from "@/state/connection";
import { Empty, Loading } from "@/ui/Empty";
import { formatBytes } from "@/ui/format";
import type { FileRef, ReadFile } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
import { nameOf } from "./paths";

export function ImageFile({ agentId, file, disk }: { agentId: string; file: FileRef; disk: ReadFile }) {
  const { data, error } = useQuery({
    queryKey: ["image-file", disk.version],
    queryFn: async () => createImageBitmap(await api().fileBytes(agentId, file)),
    gcTime: 0,
  });
  if (error) {
    return (
      <Empty icon={ImageOff} title="Could not show this image">
        {error.message}
      </Empty>
    );
  }
  if (!data) return <Loading label="Loading the image" />;
  return (
    <figure className="m-auto space-y-2 p-4 text-center">
      <canvas
        ref={(c) => c?.getContext("2d")?.drawImage(data, 0, 0)}
        role="img"
        aria-label={nameOf(file.path)}
        width={data.width}
        height={data.height}
        className="mx-auto max-w-full border bg-inset"
      />
      <figcaption className="text-small text-faint">
        {data.width} × {data.height} pixels · {formatBytes(disk.size)}
      </figcaption>
    </figure>
  );
}
