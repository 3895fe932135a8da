import { sendsMessage } from "@/ui/typing";
import { Search } from "lucide-react";
import type { useSuggestions } from "./Suggestions";

interface SuggestionSearchProps<T> {
  label: string;
  placeholder: string;
  expanded: boolean;
  value: string;
  onChange: (value: string) => void;
  list: ReturnType<typeof useSuggestions<T>>;
  onPick: (option: T) => void;
}

/** The field at the top of a picker, which steers its list. */
export function SuggestionSearch<T>(props: SuggestionSearchProps<T>) {
  const { label, placeholder, expanded, value, onChange, list, onPick } = props;
  return (
    <label className="flex items-center gap-2 border-b px-3">
      <Search className="text-faint" />
      <input
        role="combobox"
        aria-expanded={expanded}
        aria-label={label}
        placeholder={placeholder}
        spellCheck={false}
        className="h-9 min-w-0 flex-1 outline-none"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          list.onArrow(event);
          if (!sendsMessage(event.nativeEvent) || !list.active) return;
          event.preventDefault();
          onPick(list.active);
        }}
        {...list.fieldProps}
      />
    </label>
  );
}
