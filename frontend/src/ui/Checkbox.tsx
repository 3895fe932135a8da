import clsx from "clsx";
import { Check, Minus } from "lucide-react";
import { Checkbox as Radix } from "radix-ui";
import type { ReactNode } from "react";

interface CheckboxProps {
  label: string;
  checked: boolean | "indeterminate";
  onChange: (checked: boolean) => void;
  className?: string;
  /** Shown beside the box. The label must hold it. */
  children?: ReactNode;
  tabIndex?: number;
}

export function Checkbox({ label, checked, onChange, className, children, tabIndex }: CheckboxProps) {
  return (
    <Radix.Root
      aria-label={label}
      title={label}
      checked={checked}
      onCheckedChange={(now) => onChange(now === true)}
      tabIndex={tabIndex}
      className={clsx("group/box flex h-6 flex-none items-center gap-1.5 rounded-md px-[5px]", className)}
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
      {children}
    </Radix.Root>
  );
}
