import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode } from "react";
import { IconButton } from "./Button";

interface DialogProps {
  title: string;
  description: ReactNode;
  actions: ReactNode;
  onClose: () => void;
  onSubmit?: () => void;
  /** While set, a stray click outside does not close it. */
  busy?: boolean;
  wide?: boolean;
  /** It takes most of the window. */
  full?: boolean;
  children?: ReactNode;
}

/** A modal form that is open for as long as it is mounted. */
export function Dialog({ title, description, actions, onClose, onSubmit, busy, wide, full, children }: DialogProps) {
  // Radix gives focus back to a trigger, and these dialogs have none.
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-30 bg-scrim" />
        <Radix.Content
          className={clsx(
            "fixed left-1/2 z-30 max-w-[92vw] -translate-x-1/2 card shadow-float outline-none",
            full ? "top-[4vh] w-[1500px]" : ["top-[14vh]", wide ? "w-[760px]" : "w-[500px]"],
          )}
          onInteractOutside={(event) => busy && event.preventDefault()}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <form
            className={clsx("flex flex-col", full ? "max-h-[92vh]" : "max-h-[78vh]")}
            onSubmit={(event) => {
              event.preventDefault();
              onSubmit?.();
            }}
          >
            <div className="space-y-3 overflow-y-auto p-5 wrap-anywhere">
              <div className="space-y-1">
                <Radix.Title className="pr-6 text-[15px] font-semibold">{title}</Radix.Title>
                <Radix.Description className="text-pretty text-soft">{description}</Radix.Description>
              </div>
              {children}
            </div>
            <div className="flex justify-end gap-2 border-t px-5 py-3">{actions}</div>
          </form>
          <IconButton icon={X} label="Close" className="absolute top-4 right-4" onClick={onClose} />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
