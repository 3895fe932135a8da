import type { Agent } from "@sdk";
import { createContext, use, useState, type ReactNode } from "react";
import { RewindDialog } from "./RewindDialog";
import { TurnChangesDialog } from "./TurnChangesDialog";

interface TurnDialog {
  kind: "rewind" | "changes";
  turn: number;
}

const Opener = createContext<(dialog: TurnDialog) => void>(() => undefined);

export function useOpenTurnDialog() {
  return use(Opener);
}

/** Draws the dialogs outside the rows that open them, which are unmounted when they scroll out of view. */
export function TurnDialogs({ agent, children }: { agent: Agent; children: ReactNode }) {
  const [dialog, setDialog] = useState<TurnDialog>();
  const close = () => setDialog(undefined);
  return (
    <Opener value={setDialog}>
      {children}
      {dialog?.kind === "rewind" && <RewindDialog agent={agent} turn={dialog.turn} onClose={close} />}
      {dialog?.kind === "changes" && <TurnChangesDialog agent={agent} turn={dialog.turn} onClose={close} />}
    </Opener>
  );
}
