import { formatBytes } from "@/ui/format";
import type { Picture } from "@/ui/Pictures";
import type { Capabilities, Upload } from "@sdk";
import { create } from "zustand";

export interface DraftImage extends Picture {
  bytes: number;
}

export const imageTypes = "image/png,image/jpeg,image/gif,image/webp";

const maxImageBytes = 20 << 20;
// A request may hold 32 MiB, in which images take a third more than on disk, beside 1 MiB of text.
const maxTotalBytes = 23 << 20;
const signatures = [/^\x89PNG/, /^\xff\xd8\xff/, /^GIF8[79]a/, /^RIFF.{4}WEBP/s];

/** Why a file cannot go with the images that are already there. Its first bytes decide, since a name can be wrong. */
export function fileRefusal(name: string, bytes: number, start: Uint8Array, held: DraftImage[]): string | undefined {
  if (!signatures.some((signature) => signature.test(String.fromCharCode(...start)))) {
    return `${name} is not a PNG, JPEG, GIF or WebP image. For any other file, give the agent its path.`;
  }
  if (bytes > maxImageBytes) return `${name} is ${formatBytes(bytes)}, and an image may be 20 MiB. Scale it down.`;
  if (held.reduce((sum, image) => sum + image.bytes, bytes) > maxTotalBytes) {
    return `${name} does not fit: one message holds 23 MiB of images. Send it in the next one.`;
  }
  return undefined;
}

/** A harness that has not told yet is left to the daemon. */
export function harnessRefusal(label: string, capabilities: Capabilities | undefined): string | undefined {
  if (capabilities?.images !== false) return undefined;
  return `${label} takes no images. Describe what they show, or choose another harness.`;
}

const none: DraftImage[] = [];

// By draft. They are too large for the storage that keeps a draft's text, so a reload loses them.
const useAllImages = create<Record<string, DraftImage[]>>(() => ({}));
const imagesOf = (draftKey: string) => useAllImages.getState()[draftKey] ?? none;

export function useImages(draftKey: string): DraftImage[] {
  return useAllImages((all) => all[draftKey] ?? none);
}

/** Adds the files that can be added, and then throws what was wrong with the rest. */
export async function addImages(draftKey: string, files: File[]): Promise<void> {
  const refusals: string[] = [];
  for (const file of files) {
    const start = await file
      .slice(0, 12)
      .arrayBuffer()
      .catch(() => new ArrayBuffer(0)); // a folder cannot be read
    const refusal = fileRefusal(file.name, file.size, new Uint8Array(start), imagesOf(draftKey));
    if (refusal) {
      refusals.push(refusal);
      continue;
    }
    // A copy, since a screenshot's file may be gone by the time it is sent.
    const blob = new Blob([await file.arrayBuffer()]);
    const image = { id: crypto.randomUUID(), name: file.name, bytes: blob.size, load: () => Promise.resolve(blob) };
    useAllImages.setState({ [draftKey]: [...imagesOf(draftKey), image] });
  }
  if (refusals.length > 0) throw new Error(refusals.join("\n"));
}

export function removeImage(draftKey: string, id: string): void {
  useAllImages.setState({ [draftKey]: imagesOf(draftKey).filter((image) => image.id !== id) });
}

/** Hands a draft's images to `send`, and takes them out of the draft once that has succeeded. */
export async function sendWithImages<T>(
  draftKey: string,
  refusal: string | undefined,
  send: (uploads: Upload[]) => Promise<T>,
): Promise<T> {
  const images = imagesOf(draftKey);
  if (refusal && images.length > 0) throw new Error(refusal);
  const result = await send(await Promise.all(images.map(toUpload)));
  for (const { id } of images) removeImage(draftKey, id);
  return result;
}

async function toUpload({ name, load }: DraftImage): Promise<Upload> {
  const bytes = new Uint8Array(await (await load()).arrayBuffer());
  let binary = "";
  // In pieces, as a call takes only so many arguments.
  for (let at = 0; at < bytes.length; at += 0x8000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x8000));
  return { name, data: btoa(binary) };
}
