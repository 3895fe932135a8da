import { IconButton } from "@/ui/Button";
import { isComposing } from "@/ui/typing";
import type { ISearchResultChangeEvent, SearchAddon } from "@xterm/addon-search";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { useEffect, useState, type Ref } from "react";
import { matchColours, onThemeChange } from "./theme";

interface FindBarProps {
  search: SearchAddon;
  field: Ref<HTMLInputElement>;
  onClose: () => void;
}

function describe({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (resultCount === 0) return "No matches";
  return resultIndex < 0 ? `${resultCount.toLocaleString("en-GB")}+` : `${resultIndex + 1} of ${resultCount}`;
}

/** Searches upwards first, from the latest output. */
export function FindBar({ search, field, onClose }: FindBarProps) {
  const [text, setText] = useState("");
  const [results, setResults] = useState<ISearchResultChangeEvent>();
  useEffect(() => {
    const listener = search.onDidChangeResults(setResults);
    return () => listener.dispose();
  }, [search]);
  const earlier = (wanted = text) => search.findPrevious(wanted, { decorations: matchColours() });
  const later = () => search.findNext(text, { decorations: matchColours() });
  useEffect(
    () =>
      onThemeChange(() => {
        search.clearDecorations();
        search.findPrevious(text, { decorations: matchColours() });
      }),
    [search, text],
  );
  const close = () => {
    search.clearDecorations();
    onClose();
  };
  return (
    <div
      role="search"
      className="absolute top-2 right-4 z-20 flex max-w-[calc(100%-2rem)] items-center gap-0.5 card p-1 pl-2.5 shadow-float focus-within:border-line-strong"
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <input
        ref={field}
        aria-label="Find in the terminal"
        placeholder="Find"
        dir="auto"
        spellCheck={false}
        className="w-36 min-w-0 outline-none"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          earlier(target.value);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || isComposing(event.nativeEvent)) return;
          if (event.shiftKey) later();
          else earlier();
        }}
      />
      <span role="status" className="px-1 text-small whitespace-nowrap text-faint tabular-nums">
        {text && results && describe(results)}
      </span>
      <IconButton small icon={ChevronUp} label="Earlier match" disabled={!text} onClick={() => earlier()} />
      <IconButton small icon={ChevronDown} label="Later match" disabled={!text} onClick={later} />
      <IconButton small icon={X} label="Stop finding" onClick={close} />
    </div>
  );
}
