import { IconButton } from "@/ui/Button";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode, type Ref } from "react";
import { closeSheet } from "./opened";

interface SheetProps {
  ref: Ref<HTMLDivElement>;
  title: string;
  description: string;
  buttons: ReactNode;
  /** Beside the graph. */
  side?: ReactNode;
  footer?: ReactNode;
  /** Takes Escape in place of closing. */
  onEscape?: () => void;
  /** Gives the focus its first place. */
  onOpen: () => void;
  children: ReactNode;
}

/** A dialog with room for a whole graph. */
export function Sheet({ ref, title, description, buttons, side, footer, onEscape, onOpen, children }: SheetProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={closeSheet}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-30 bg-scrim" />
        <Radix.Content
          ref={ref}
          className="fixed inset-x-[3vw] inset-y-[4vh] z-30 m-auto flex max-h-[860px] max-w-[1500px] flex-col overflow-hidden card shadow-float outline-none"
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            requestAnimationFrame(onOpen); // once the graph has been measured
          }}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          onEscapeKeyDown={(event) => {
            if (!onEscape) return;
            event.preventDefault();
            onEscape();
          }}
        >
          <div className="pane-header pr-2">
            <Radix.Title dir="auto" className="truncate text-prose font-semibold">
              {title}
            </Radix.Title>
            <Radix.Description className="min-w-24 flex-1 truncate text-small text-faint">
              {description}
            </Radix.Description>
            {buttons}
            <IconButton icon={X} label="Close" onClick={closeSheet} />
          </div>
          <div className="flex min-h-0 flex-1 max-md:flex-col">
            <div className="flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto bg-page p-6 [scrollbar-gutter:stable]">
              {children}
            </div>
            {side && (
              <div className="flex min-h-0 flex-none flex-col max-md:max-h-[55%] max-md:border-t md:w-[350px] md:border-l">
                {side}
              </div>
            )}
          </div>
          {footer}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
