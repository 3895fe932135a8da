import { bridge, onBridgeEvent, type DroppedFile } from "@/state/bridge";
import { activeComposer, dropOnComposer } from "@/state/drafts";
import { showToast, toastOnFailure } from "@/ui/toasts";

/** Hands the composer what the Linux window catches, and keeps any other drop from replacing the page. */
export function connectDrops(): void {
  onBridgeEvent("spinney:drag", showDrag);
  onBridgeEvent("spinney:drop", () => toastOnFailure("Could not take what was dropped", takeDrop()));
  // Added as each event sets out, so that it comes after every other listener.
  for (const type of ["dragover", "drop"] as const) {
    addEventListener(type, () => addEventListener(type, stay, { once: true }), true);
  }
}

function stay(event: DragEvent): void {
  const types = event.dataTransfer?.types ?? [];
  const takesText = event.target instanceof HTMLElement && event.target.matches(":read-write");
  if (types.includes("Files") || (types.includes("text/uri-list") && !takesText)) event.preventDefault();
}

/** Plays a drag at "x,y" to the page, so that its tile becomes active and its composer lights up as in a browser. */
function showDrag(point: string): void {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([], "file"));
  const [x = -1, y = -1] = point ? point.split(",").map(Number) : [];
  const under = document.elementFromPoint(x, y);
  for (const type of under ? ["dragenter", "dragover"] : ["dragleave"]) {
    (under ?? document.body).dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
  }
}

async function takeDrop(): Promise<void> {
  const dropped = (await bridge()?.TakeDrop()) ?? [];
  const problems = dropped.flatMap(({ problem }) => problem ?? []);
  const usable = dropped.filter(({ problem }) => !problem);
  if (problems.length > 0) showToast({ level: "warning", title: "Not all of it could be attached", lines: problems });
  if (dropped.length === 0) {
    showToast({ level: "info", title: "Only files can be dropped here", lines: ["Paste a link as text."] });
  } else if (!activeComposer.drop) {
    showToast({ level: "info", title: "There is no message to attach that to", lines: ["Open an agent first."] });
  } else {
    dropOnComposer({ files: usable.flatMap(toImage), paths: usable.map(({ path }) => path) });
  }
}

function toImage({ path, data }: DroppedFile): File[] {
  if (!data) return [];
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return [new File([bytes], path.slice(path.lastIndexOf("/") + 1))];
}
