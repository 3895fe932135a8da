import { count, formatBytes } from "@/ui/format";
import type { Artifact, Item } from "@sdk";
import { File, FileText, Film, Image } from "lucide-react";

export type ArtifactKind = "image" | "video" | "text" | "file";

// Whole types, since one may be a host's word, and a video's is given to the browser.
const kinds = new Map<string, ArtifactKind>([
  ["image/png", "image"],
  ["image/jpeg", "image"],
  ["image/gif", "image"],
  ["image/webp", "image"],
  ["image/bmp", "image"],
  ["video/webm", "video"],
  ["video/mp4", "video"],
  ["video/quicktime", "video"],
  ["text/plain", "text"],
]);

export function kindOf({ mediaType }: Pick<Artifact, "mediaType">): ArtifactKind {
  return kinds.get(mediaType) ?? "file";
}

export const kindIcons = { image: Image, video: Film, text: FileText, file: File };

export function artifactOf({ kind, attachments, text, number, turn, createdAt }: Item): Artifact | undefined {
  const file = kind === "artifact" ? attachments?.[0] : undefined;
  return file && { ...file, caption: text, item: number, turn, createdAt };
}

export function sizeOf({ bytes }: Artifact): string {
  return bytes < 1024 ? count(bytes, "byte") : formatBytes(bytes);
}
