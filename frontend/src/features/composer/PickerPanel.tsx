import { Popover } from "@/ui/Popover";
import { ChevronDown, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface PickerPanelProps {
  name: string;
  icon: LucideIcon;
  text: string;
  align?: "start" | "end";
  wide?: boolean;
  open: boolean;
  onOpenChange: (open: boolean) => void;
  children: ReactNode;
}

/** Looks like a Picker, and opens fields in place of a menu. */
export function PickerPanel({ name, icon: Icon, text, align, wide, open, onOpenChange, children }: PickerPanelProps) {
  return (
    <Popover
      label={name}
      align={align}
      className={wide ? "w-[440px] max-w-[calc(100vw-16px)]" : "w-80"}
      open={open}
      onOpenChange={onOpenChange}
      trigger={
        <button
          type="button"
          aria-label={`${name}: ${text}`}
          className="flex h-7 max-w-56 min-w-0 items-center gap-1.5 rounded-md px-2 text-soft hover:bg-selected hover:text-ink data-[state=open]:bg-selected"
        >
          <Icon />
          <span className="truncate">{text}</span>
          <ChevronDown className="size-3 text-faint" />
        </button>
      }
    >
      {children}
    </Popover>
  );
}
