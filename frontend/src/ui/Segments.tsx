import type { LucideIcon } from "lucide-react";
import { RadioGroup } from "radix-ui";

export interface Segment<T extends string> {
  value: T;
  label: string;
  Icon?: LucideIcon;
}

interface SegmentsProps<T extends string> {
  label: string;
  value: T | undefined;
  segments: Segment<T>[];
  onChange: (value: T) => void;
}

/** A few choices side by side, of which at most one is chosen. */
export function Segments<T extends string>({ label, value, segments, onChange }: SegmentsProps<T>) {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value ?? null}
      onValueChange={(chosen) => onChange(chosen as T)}
      className="flex w-fit flex-none gap-0.5 rounded-lg border bg-raised p-0.5"
    >
      {segments.map(({ value, label, Icon }) => (
        <RadioGroup.Item
          key={value}
          value={value}
          className="flex h-6.5 items-center gap-1.5 rounded-md px-2.5 text-soft hover:text-ink aria-checked:bg-selected aria-checked:text-ink aria-checked:inset-ring aria-checked:inset-ring-line-strong"
        >
          {Icon && <Icon />}
          {label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
