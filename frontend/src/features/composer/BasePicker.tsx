import type { Bases } from "@sdk";
import { Check, GitCommitHorizontal } from "lucide-react";
import { useState } from "react";
import { PickerPanel } from "./PickerPanel";
import { searchBases, type Base } from "./start";
import { Suggestions, useSuggestions } from "./Suggestions";
import { SuggestionSearch } from "./SuggestionSearch";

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
      <SuggestionSearch
        label="Branch or commit"
        placeholder="Search branches, or paste a commit"
        expanded
        value={search}
        onChange={setSearch}
        list={list}
        onPick={pick}
      />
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
