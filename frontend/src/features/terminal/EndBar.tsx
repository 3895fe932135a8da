import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { showFailure } from "@/ui/toasts";
import type { Terminal } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";

interface EndBarProps {
  terminal: Terminal;
  text: string;
  /** Absent if it cannot be started again. */
  restartLabel: string | undefined;
  onRestart: () => void;
  children?: ReactNode;
}

/** Says how a terminal's program ended, and starts it again. */
export function EndBar({ terminal: { id, exit }, text, restartLabel, onRestart, children }: EndBarProps) {
  const restart = useMutation({
    mutationFn: () => api().restartTerminal(id),
    onMutate: onRestart,
    onError: (error) => showFailure("Could not start it again", error),
  });
  const failed = exit !== undefined && exit.code !== 0 && !exit.reason;
  return (
    <div className="flex flex-none flex-wrap items-center justify-end gap-x-2 gap-y-1 border-t bg-inset py-1.5 pr-2 pl-3">
      <p
        role="status"
        className={clsx("min-w-0 flex-1 basis-36 text-small wrap-anywhere", failed ? "text-failed" : "text-soft")}
      >
        {text}
      </p>
      <div className="flex gap-1 empty:hidden">
        {restartLabel && (
          <Button small icon={RotateCw} busy={restart.isPending} onClick={() => restart.mutate()}>
            {restartLabel}
          </Button>
        )}
        {children}
      </div>
    </div>
  );
}
