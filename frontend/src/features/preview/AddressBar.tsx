import { IconButton } from "@/ui/Button";
import { isPlain } from "@/ui/typing";
import { ExternalLink, Monitor, RotateCw, Smartphone } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { pathOf, typedPath } from "./address";
import type { PreviewAction } from "./feature";
import { pixels } from "./PageFrame";
import type { Width } from "./view";

interface AddressBarProps {
  url: string;
  /** Absent for a page that is not framed. */
  width?: Width;
  onGo: (path: string) => void;
  act: (action: PreviewAction) => void;
}

export function AddressBar({ url, width, onGo, act }: AddressBarProps) {
  const page = new URL(url);
  const [typed, setTyped] = useState<string>();
  const [refused, setRefused] = useState(false);
  const edit = (text?: string) => {
    setTyped(text);
    setRefused(false);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!isPlain(event.nativeEvent)) return;
    if (event.key === "Escape") edit();
    if (event.key !== "Enter") return;
    const path = typedPath(url, typed ?? pathOf(page));
    setRefused(path === undefined);
    if (path === undefined) return;
    edit();
    onGo(path);
  };
  return (
    <div className="flex-none border-b px-2 py-1.5">
      <div className="flex items-center gap-0.5">
        {width && <IconButton icon={RotateCw} label="Reload the page" onClick={() => act("reload-preview")} />}
        <label className="mx-1 flex h-7 min-w-0 flex-1 cursor-text items-center rounded-md border bg-inset px-2 text-small -outline-offset-1 outline-accent focus-within:outline-2">
          <span className="flex-none text-faint">
            <span className="@max-sm:hidden">{page.hostname}</span>:{page.port}
          </span>
          <input
            data-address
            aria-label="Path"
            aria-invalid={refused}
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            className="w-0 flex-1 outline-none"
            value={typed ?? pathOf(page)}
            onChange={(event) => edit(event.target.value)}
            onKeyDown={onKeyDown}
          />
        </label>
        {width && (
          <>
            <IconButton
              icon={Smartphone}
              label={`Narrow: ${pixels.narrow} px`}
              aria-pressed={width === "narrow"}
              onClick={() => act("preview-narrow")}
            />
            <IconButton
              icon={Monitor}
              label={`Wide: ${pixels.wide} px`}
              aria-pressed={width === "wide"}
              onClick={() => act("preview-wide")}
            />
            <IconButton icon={ExternalLink} label="Open in browser" onClick={() => act("preview-in-browser")} />
          </>
        )}
      </div>
      {refused && (
        <p role="alert" className="px-1 pt-1.5 text-small text-failed">
          The preview shows only {page.host}. Type a path, such as /about.
        </p>
      )}
    </div>
  );
}
