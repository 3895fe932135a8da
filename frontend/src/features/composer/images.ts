import { formatBytes } from "@/ui/format";
import type { Picture } from "@/ui/Pictures";
import type { Capabilities, Upload } from "@sdk";
import { del, get, set } from "idb-keyval";
import { useEffect } from "react";
import { create } from "zustand";

export interface DraftImage extends Picture {
  bytes: number;
  data: ArrayBuffer;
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
export function harnessRefusal(
  label: string,
  capabilities: Capabilities | undefined,
  terminal = false,
): string | undefined {
  if (!terminal && capabilities?.images !== false) return undefined;
  return `${label} takes no images. Describe what they show, or choose another harness.`;
}

const none: DraftImage[] = [];

const useAllImages = create<Record<string, DraftImage[]>>(() => ({}));
const imagesOf = (draftKey: string) => useAllImages.getState()[draftKey] ?? none;

// They are too large for the storage that keeps a draft's text. Bytes are stored, as WebKit may refuse a Blob.
type StoredImage = Pick<DraftImage, "id" | "name" | "data">;
const storageKey = (draftKey: string) => `spinney.images.${draftKey}`;
const restoring = new Map<string, Promise<void>>();

function toImage({ id, name, data }: StoredImage): DraftImage {
  return { id, name, data, bytes: data.byteLength, load: () => Promise.resolve(new Blob([data])) };
}

/** Where the database is full or switched off, the images still last until the page closes. */
async function ifPossible<T>(reach: () => Promise<T>): Promise<T | undefined> {
  try {
    return await reach();
  } catch {
    return undefined;
  }
}

/** Reads, once, what an earlier page left in a draft. */
function restored(draftKey: string): Promise<void> {
  const reading =
    restoring.get(draftKey) ??
    ifPossible(() => get<StoredImage[]>(storageKey(draftKey))).then((stored) => {
      if (stored) useAllImages.setState({ [draftKey]: stored.map(toImage) });
    });
  restoring.set(draftKey, reading);
  return reading;
}

async function putImages(draftKey: string, images: DraftImage[]): Promise<void> {
  useAllImages.setState({ [draftKey]: images });
  const stored = images.map(({ id, name, data }): StoredImage => ({ id, name, data }));
  await ifPossible(() => (stored.length > 0 ? set(storageKey(draftKey), stored) : del(storageKey(draftKey))));
}

export function useImages(draftKey: string): DraftImage[] {
  useEffect(() => void restored(draftKey), [draftKey]);
  return useAllImages((all) => all[draftKey] ?? none);
}

export function hasImages(draftKey: string): boolean {
  return imagesOf(draftKey).length > 0;
}

export async function moveImages(from: string, to: string): Promise<void> {
  await Promise.all([restored(from), restored(to)]);
  if (!hasImages(from)) return;
  void putImages(to, [...imagesOf(to), ...imagesOf(from)]);
  void putImages(from, []);
}

export async function dropImages(draftKey: string): Promise<void> {
  await restored(draftKey);
  await putImages(draftKey, []);
}

/** Adds the files that can be added, and then throws what was wrong with the rest. */
export async function addImages(draftKey: string, files: File[]): Promise<void> {
  const refusals: string[] = [];
  await restored(draftKey);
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
    const image = toImage({ id: crypto.randomUUID(), name: file.name, data: await file.arrayBuffer() });
    void putImages(draftKey, [...imagesOf(draftKey), image]);
  }
  if (refusals.length > 0) throw new Error(refusals.join("\n"));
}

export function removeImage(draftKey: string, id: string): void {
  void putImages(
    draftKey,
    imagesOf(draftKey).filter((image) => image.id !== id),
  );
}

/** Hands a draft's images to `send`, and takes them out of the draft once that has succeeded. */
export async function sendWithImages<T>(
  draftKey: string,
  refusal: string | undefined,
  send: (uploads: Upload[]) => Promise<T>,
): Promise<T> {
  await restored(draftKey);
  const images = imagesOf(draftKey);
  if (refusal && images.length > 0) throw new Error(refusal);
  const result = await send(images.map(toUpload));
  if (images.length > 0)
    void putImages(
      draftKey,
      imagesOf(draftKey).filter((image) => !images.includes(image)),
    );
  return result;
}

function toUpload({ name, data }: DraftImage): Upload {
  const bytes = new Uint8Array(data);
  let binary = "";
  // In pieces, as a call takes only so many arguments.
  for (let at = 0; at < bytes.length; at += 0x8000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x8000));
  return { name, data: btoa(binary) };
}
