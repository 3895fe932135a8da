import clsx from "clsx";
import { Check, Minus } from "lucide-react";
import { Checkbox as Radix } from "radix-ui";

interface CheckboxProps {
  label: string;
  checked: boolean | "indeterminate";
  onChange: (checked: boolean) => void;
  className?: string;
}

export function Checkbox({ label, checked, onChange, className }: CheckboxProps) {
  return (
    <Radix.Root
      aria-label={label}
      title={label}
      checked={checked}
      onCheckedChange={(now) => onChange(now === true)}
      className={clsx("group/box grid size-6 flex-none place-items-center rounded-md", className)}
    >
      <span
        className={clsx(
          "grid size-3.5 place-items-center rounded-[4px] border",
          checked ? "border-accent bg-accent text-on-accent" : "border-faint/70 group-hover/box:border-ink",
        )}
      >
        {checked === true && <Check strokeWidth={3.5} className="size-2.5" />}
        {checked === "indeterminate" && <Minus strokeWidth={3.5} className="size-2.5" />}
      </span>
    </Radix.Root>
  );
}
