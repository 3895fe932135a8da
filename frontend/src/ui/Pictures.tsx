import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ImageOff, X } from "lucide-react";
import { useState } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { Loading } from "./Empty";
import { Problem } from "./Problem";

export interface Picture {
  /** Stands for its bytes, which never change. */
  id: string;
  name: string;
  load: () => Promise<Blob>;
}

const thumbnailPx = 256;
const enlargedPx = 2000;

interface PicturesProps {
  pictures: Picture[];
  /** As tall as a line of text. */
  small?: boolean;
  onRemove?: (id: string) => void;
  className?: string;
}

/** Thumbnails, each of which opens at full size. */
export function Pictures({ pictures, small, onRemove, className }: PicturesProps) {
  const [opened, setOpened] = useState<Picture>();
  if (pictures.length === 0) return null;
  return (
    <div className={clsx("flex", small ? "gap-1" : "flex-wrap gap-2", className)}>
      {pictures.map((picture) => (
        <div key={picture.id} className="relative flex-none">
          <button
            type="button"
            title={picture.name}
            aria-label={`Show ${picture.name}`}
            className={clsx(
              "flex items-center justify-center overflow-hidden border bg-inset hover:border-line-strong focus-visible:outline-offset-1",
              small ? "size-5 rounded" : "size-14 rounded-md",
            )}
            onClick={() => setOpened(picture)}
          >
            <Thumbnail picture={picture} />
          </button>
          {onRemove && (
            <button
              type="button"
              aria-label={`Remove ${picture.name}`}
              className="absolute -top-1.5 -right-1.5 grid size-[18px] place-items-center rounded-full border border-line-strong bg-raised text-soft hover:text-ink"
              onClick={() => onRemove(picture.id)}
            >
              <X className="size-2.5" />
            </button>
          )}
        </div>
      ))}
      {opened && <Enlarged picture={opened} onClose={() => setOpened(undefined)} />}
    </div>
  );
}

function Thumbnail({ picture }: { picture: Picture }) {
  const { data, error } = useQuery({
    queryKey: ["thumbnail", picture.id],
    queryFn: () => decode(picture, thumbnailPx),
  });
  if (error) return <ImageOff role="img" aria-label="Could not be shown" className="text-faint" />;
  return data && <Drawn source={data} name={picture.name} className="size-full object-cover" />;
}

function Enlarged({ picture, onClose }: { picture: Picture; onClose: () => void }) {
  const { data, error, isPending } = useQuery({
    queryKey: ["picture", picture.id],
    queryFn: () => decode(picture, enlargedPx),
    gcTime: 0,
  });
  return (
    <Dialog
      wide
      title={picture.name}
      description={data && `${data.width} × ${data.height} pixels`}
      onClose={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
    >
      <Problem error={error} />
      {isPending && <Loading label="Loading the image" />}
      {data && <Drawn source={data} name={picture.name} className="mx-auto max-w-full rounded-md border" />}
    </Dialog>
  );
}

type Decoded = Awaited<ReturnType<typeof decode>>;

/** Only a scaled-down copy is kept, as a photograph's pixels take tens of megabytes. */
export async function decode({ load }: Picture, longestSide: number) {
  const bitmap = await createImageBitmap(await load());
  const { width, height } = bitmap;
  const scale = Math.min(1, longestSide / Math.max(width, height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.ceil(width * scale), Math.ceil(height * scale)];
  const context = canvas.getContext("2d");
  if (context) context.imageSmoothingQuality = "high";
  context?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return { canvas, width, height };
}

/** A canvas needs no address, which the page's policy would refuse, and keeps a GIF still. */
export function Drawn({ source: { canvas }, name, className }: { source: Decoded; name: string; className: string }) {
  const draw = (element: HTMLCanvasElement | null) => {
    const context = element?.getContext("2d");
    context?.clearRect(0, 0, canvas.width, canvas.height);
    context?.drawImage(canvas, 0, 0);
  };
  return (
    <canvas ref={draw} role="img" aria-label={name} width={canvas.width} height={canvas.height} className={className} />
  );
}
