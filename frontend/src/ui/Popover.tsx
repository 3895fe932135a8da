import clsx from "clsx";
import { Popover as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface PopoverProps extends Pick<Radix.PopoverProps, "open" | "onOpenChange"> {
  label: string;
  /** A button. */
  trigger: ReactElement;
  align?: "start" | "end";
  className?: string;
  children: ReactNode;
}

/** A panel that opens beside its trigger. */
export function Popover({ label, trigger, align = "start", className, children, ...state }: PopoverProps) {
  return (
    <Radix.Root {...state}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align={align}
          sideOffset={6}
          collisionPadding={8}
          className={clsx(
            "z-40 max-h-(--radix-popper-available-height) overflow-y-auto card shadow-float outline-none",
            className,
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
