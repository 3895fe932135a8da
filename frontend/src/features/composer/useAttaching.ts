import { useComposerAction, type Dropped } from "@/state/drafts";
import { useInActiveTile } from "@/state/tiles";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState, type ClipboardEvent, type RefObject } from "react";
import { insertWords, replaceText } from "./editing";
import { addImages } from "./images";
import { mentionOf, mentionRootPaths, pathsIn, shellWord } from "./mentions";

interface Attaching {
  draftKey: string;
  /** Why the harness takes no images, if it takes none. */
  refusal: string | undefined;
  field: RefObject<HTMLTextAreaElement | null>;
  roots: readonly string[];
}

const imageName = /\.(png|jpe?g|gif|webp)$/i;

/** Takes images and paths for a draft from the clipboard, or from a drop anywhere on the page. */
export function useAttaching({ draftKey, refusal, field, roots }: Attaching) {
  const { mutate, error, reset } = useMutation({
    mutationFn: (files: File[]) => (refusal ? Promise.reject(new Error(refusal)) : addImages(draftKey, files)),
  });
  const drop = ({ files = [], paths = [] }: Dropped) => {
    const isFile = (path: string, { name }: File) => path.split(/[/\\]/).at(-1) === name;
    const images = files.filter((file) => imageName.test(file.name) || !paths.some((path) => isFile(path, file)));
    const others = paths.filter((path) => !images.some((file) => isFile(path, file)));
    if (images.length > 0) mutate(images);
    if (field.current && others.length > 0)
      insertWords(
        field.current,
        `${others.map((path) => (roots.length > 0 ? mentionOf(path, roots) : shellWord(path))).join(" ")} `,
      );
  };
  useComposerAction("drop", drop);

  const insertMentioning = (text: string, event: { preventDefault: () => void }) => {
    const mentioning = mentionRootPaths(text, roots);
    if (mentioning === text || !field.current) return;
    event.preventDefault();
    replaceText(field.current, mentioning);
  };
  const onPaste = (event: ClipboardEvent) => {
    const { clipboardData } = event;
    const { types, files } = clipboardData;
    if (types.length === 0) void readClipboardImage().then((file) => file && mutate([file]));
    const paths = pathsIn(clipboardData.getData("text/uri-list"));
    // Office programs put a picture of the copied text beside it.
    if (paths.length === 0 && (files.length === 0 || (types.includes("text/plain") && types.includes("text/html")))) {
      insertMentioning(clipboardData.getData("text/plain"), event);
      return;
    }
    event.preventDefault();
    drop({ files: [...files], paths });
  };
  const onDrop = (event: DragEvent, data: DataTransfer) => {
    const paths = pathsIn(data.getData("text/uri-list"));
    if (data.files.length > 0 || paths.length > 0) {
      event.preventDefault();
      drop({ files: [...data.files], paths });
    } else if (event.target === field.current) insertMentioning(data.getData("text/plain"), event);
  };
  return { attach: mutate, onPaste, dragging: useDrops(onDrop), error, reset };
}

/** WebKitGTK leaves an image out of the paste event, but lets it be read while that is handled. */
async function readClipboardImage(): Promise<File | undefined> {
  const [item] = await navigator.clipboard.read().catch(() => []); // an empty clipboard may be refused
  if (!item?.types.includes("image/png")) return undefined;
  return new File([await item.getType("image/png")], "image.png");
}

/** The whole page listens, since a browser opens a file that is dropped beside the box. A drag activates the tile that it enters. */
function useDrops(onDrop: (event: DragEvent, data: DataTransfer) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const active = useInActiveTile();
  const onDrag = useEffectEvent((event: DragEvent) => {
    const { dataTransfer, type, relatedTarget, defaultPrevented } = event;
    if (type === "drop") {
      setDragging(false);
      if (dataTransfer && !defaultPrevented) onDrop(event, dataTransfer);
    } else if (dataTransfer?.types.includes("Files")) {
      event.preventDefault();
      setDragging(type === "dragover" || relatedTarget !== null);
    }
  });
  useEffect(() => {
    if (!active) return;
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => {
      listening.abort();
      setDragging(false);
    };
  }, [active]);
  return dragging;
}
