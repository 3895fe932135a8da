import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState, type ClipboardEvent } from "react";
import { addImages } from "./images";

/** Takes images for a draft from the clipboard, or from a drop anywhere on the page. */
export function useAttaching(draftKey: string, refusal: string | undefined) {
  const { mutate, error, reset } = useMutation({
    mutationFn: (files: File[]) => (refusal ? Promise.reject(new Error(refusal)) : addImages(draftKey, files)),
  });
  const onPaste = (event: ClipboardEvent) => {
    const { types, files } = event.clipboardData;
    if (types.length === 0) void readClipboardImage().then((file) => file && mutate([file]));
    // Office programs put a picture of the copied text beside it.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    mutate([...files]);
  };
  return { attach: mutate, onPaste, dragging: useDrops(mutate), error, reset };
}

/** WebKitGTK leaves an image out of the paste event, but lets it be read while that is handled. */
async function readClipboardImage(): Promise<File | undefined> {
  const [item] = await navigator.clipboard.read().catch(() => []); // an empty clipboard may be refused
  if (!item?.types.includes("image/png")) return undefined;
  return new File([await item.getType("image/png")], "image.png");
}

/** The whole page listens, since a browser opens a file that is dropped beside the box. */
function useDrops(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
    if (event.type === "drop") onDrop([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return dragging;
}
