import { api } from "@/state/connection";
import { useHarness } from "@/state/queries";
import { TerminalView, type TerminalHandle } from "@/state/terminal/TerminalView";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { Problem } from "@/ui/Problem";
import type { Terminal } from "@sdk";
import { useEffect, useState } from "react";

interface TerminalDialogProps {
  host: string;
  /** The harness whose login it runs. Otherwise it runs a shell. */
  login?: string;
  onClose: () => void;
}

const takeFocus = (handle: TerminalHandle | null) => handle?.focus();

/** A terminal on a host, which ends with the dialog. */
export function TerminalDialog({ host, login, onClose }: TerminalDialogProps) {
  const label = useHarness(login ?? "")?.label ?? login;
  const { terminal, error } = useHostTerminal(host, login);
  useEffect(() => {
    // Escape is the program's. The dialog passes over a key that has been dealt with.
    const keep = (event: KeyboardEvent) => {
      const inside = event.target instanceof Element && event.target.closest("[data-terminal]");
      if (event.key === "Escape" && inside) event.preventDefault();
    };
    addEventListener("keydown", keep, true);
    return () => removeEventListener("keydown", keep, true);
  }, []);
  return (
    <Dialog
      wide
      busy
      title={label ? `Log in to ${label} on ${host}` : `A shell on ${host}`}
      description={
        label
          ? "This is its own login, and what it stores stays on that machine. Open any address that it prints in your browser."
          : "It ends, with all that runs in it, when you close this."
      }
      actions={<Button onClick={onClose}>Done</Button>}
      onClose={onClose}
    >
      <Problem error={error} />
      {!error && (
        <div className="flex h-[min(360px,48vh)] overflow-hidden rounded-lg border bg-page wrap-normal">
          {terminal ? (
            <TerminalView
              id={terminal.id}
              host={host}
              label={`Terminal on ${host}`}
              handle={takeFocus}
              renderEnd={end}
            />
          ) : (
            <Loading label="Opening the terminal" />
          )}
        </div>
      )}
    </Dialog>
  );
}

function end({ exit }: Terminal) {
  return (
    <p role="status" className="flex-none border-t bg-inset px-3 py-2 text-small text-soft">
      {exit?.code ? `It ended with exit code ${exit.code}.` : "It has finished."}
    </p>
  );
}

function useHostTerminal(host: string, login: string | undefined) {
  const [state, setState] = useState<{ terminal?: Terminal; error?: unknown }>({});
  useEffect(() => {
    let wanted = true;
    const opening = api().openHostTerminal(host, { login });
    opening.then(
      (terminal) => wanted && setState({ terminal }),
      (error: unknown) => wanted && setState({ error }),
    );
    return () => {
      wanted = false;
      // If the link is down, there is nothing more to try.
      opening.then(({ id }) => api().closeHostTerminal(host, id)).catch(() => undefined);
    };
  }, [host, login]);
  return state;
}
