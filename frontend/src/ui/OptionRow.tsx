import clsx from "clsx";
import { Check } from "lucide-react";

interface OptionRowProps {
  type: "radio" | "checkbox";
  /** The same for all the options of one choice. */
  name: string;
  label: string;
  detail?: string;
  checked: boolean;
  /** Also called for a radio that is already chosen, so that the choice can be taken back. */
  onPress: () => void;
}

/** One option in a list, which can be pressed anywhere. */
export function OptionRow({ label, detail, onPress, ...input }: OptionRowProps) {
  const { type, checked } = input;
  return (
    <label className="relative flex gap-2.5 px-2.5 py-1.5 -outline-offset-2 outline-accent first:rounded-t-[5px] last:rounded-b-[5px] hover:bg-hover has-checked:bg-selected has-focus-visible:outline-2">
      <input {...input} readOnly className="absolute inset-0 size-full cursor-pointer opacity-0" onClick={onPress} />
      <span
        className={clsx(
          "mt-[3px] grid size-3.5 flex-none place-items-center border",
          type === "radio" ? "rounded-full" : "rounded-[4px]",
          checked ? "border-accent bg-accent text-on-accent" : "border-faint/70",
        )}
      >
        {checked && type === "checkbox" && <Check strokeWidth={3.5} className="size-2.5" />}
        {checked && type === "radio" && <span className="size-1.5 rounded-full bg-on-accent" />}
      </span>
      <span className="min-w-0 wrap-anywhere">
        {label}
        {detail && <span className="block text-small text-soft">{detail}</span>}
      </span>
    </label>
  );
}
