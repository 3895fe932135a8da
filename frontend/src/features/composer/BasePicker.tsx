import type { Bases } from "@sdk";
import { Check, GitCommitHorizontal, Search } from "lucide-react";
import { useState } from "react";
import { sendsMessage } from "@/ui/typing";
import { PickerPanel } from "./PickerPanel";
import { searchBases, type Base } from "./start";
import { Suggestions, useSuggestions } from "./Suggestions";

interface BasePickerProps {
  bases: Bases | undefined;
  fetched: Base | undefined;
  value: Base | undefined;
  note: string | undefined;
  open: boolean;
  onOpenChange: (open: boolean) => void;
  onChange: (base: Base | undefined) => void;
}

export function BasePicker(props: BasePickerProps) {
  const { bases, value, open, onOpenChange } = props;
  const label = value?.label ?? (bases?.current ? bases.current : "HEAD");
  return (
    <PickerPanel name="Base" icon={GitCommitHorizontal} text={`From ${label}`} open={open} onOpenChange={onOpenChange}>
      <BaseSearch {...props} />
    </PickerPanel>
  );
}

function BaseSearch({ bases, fetched, value, note, onOpenChange, onChange }: BasePickerProps) {
  const [search, setSearch] = useState("");
  const list = useSuggestions(searchBases(bases, fetched, search), search);
  const pick = (base: Base) => {
    onChange(base.ref ? base : undefined);
    onOpenChange(false);
  };
  return (
    <>
      <label className="flex items-center gap-2 border-b px-3">
        <Search className="text-faint" />
        <input
          role="combobox"
          aria-expanded
          aria-label="Branch or commit"
          placeholder="Search branches, or paste a commit"
          spellCheck={false}
          className="h-9 min-w-0 flex-1 outline-none"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={(event) => {
            list.onArrow(event);
            if (!sendsMessage(event.nativeEvent) || !list.active) return;
            event.preventDefault();
            pick(list.active);
          }}
          {...list.fieldProps}
        />
      </label>
      <Suggestions label="Bases" list={list} onPick={pick} className="max-h-72 overflow-y-auto p-1">
        {({ ref, label, detail }) => (
          <>
            <span className="min-w-0 flex-1 wrap-anywhere">
              {label}
              {detail && <span className="block text-small text-faint">{detail}</span>}
            </span>
            <Check className={ref === (value?.ref ?? "") ? "mt-[3px] text-accent" : "invisible"} />
          </>
        )}
      </Suggestions>
      {note && <p className="border-t px-3 py-2 text-small text-faint wrap-anywhere">{note}</p>}
    </>
  );
}
