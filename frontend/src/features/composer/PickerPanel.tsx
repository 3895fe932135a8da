import { ChevronDown, type LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";

interface PickerPanelProps {
  name: string;
  icon: LucideIcon;
  text: string;
  open: boolean;
  onOpenChange: (open: boolean) => void;
  children: ReactNode;
}

/** Looks like a Picker, and opens fields in place of a menu. */
export function PickerPanel({ name, icon: Icon, text, open, onOpenChange, children }: PickerPanelProps) {
  return (
    <Popover.Root open={open} onOpenChange={onOpenChange}>
      <Popover.Trigger
        aria-label={`${name}: ${text}`}
        className="flex h-7 max-w-56 min-w-0 items-center gap-1.5 rounded-md px-2 text-soft hover:bg-selected hover:text-ink data-[state=open]:bg-selected"
      >
        <Icon />
        <span className="truncate">{text}</span>
        <ChevronDown className="size-3 text-faint" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={name}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="z-40 w-80 card shadow-float outline-none"
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
