import { api } from "@/state/connection";
import { Empty, Loading } from "@/ui/Empty";
import { formatBytes } from "@/ui/format";
import { decode, Drawn } from "@/ui/Pictures";
import type { FileRef, ReadFile } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
import { nameOf } from "./paths";

const longestSidePx = 2000;

export function ImageFile({ agentId, file, disk }: { agentId: string; file: FileRef; disk: ReadFile }) {
  const picture = { id: disk.version, name: nameOf(file.path), load: () => api().fileBytes(agentId, file) };
  const { data, error } = useQuery({
    queryKey: ["image-file", picture.id],
    queryFn: () => decode(picture, longestSidePx),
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
      <Drawn source={data} name={picture.name} className="mx-auto max-w-full border bg-inset" />
      <figcaption className="text-small text-faint">
        {data.width} × {data.height} pixels · {formatBytes(disk.size)}
      </figcaption>
    </figure>
  );
}
