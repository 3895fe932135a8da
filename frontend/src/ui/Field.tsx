import clsx from "clsx";
import type { ComponentProps } from "react";

interface FieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  onChange?: (text: string) => void;
}

/** A line of text to type, under its name. */
export function Field({ label, onChange, className, ...input }: FieldProps) {
  return (
    <label className={clsx("block min-w-0 space-y-1", className)}>
      <span className="block text-small text-soft">{label}</span>
      <input
        className="field h-[30px]"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        onChange={(event) => onChange?.(event.target.value)}
        {...input}
      />
    </label>
  );
}
