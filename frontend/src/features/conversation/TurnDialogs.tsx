import type { Agent } from "@sdk";
import { createContext, use, useState, type ReactNode } from "react";
import { RewindDialog } from "./RewindDialog";

interface TurnDialog {
  kind: "rewind";
  turn: number;
}

const Opener = createContext<(dialog: TurnDialog) => void>(() => undefined);

export function useOpenTurnDialog() {
  return use(Opener);
}

/** Draws a rewind's dialog outside the row that opens it, which is unmounted when it scrolls out of view. */
export function TurnDialogs({ agent, children }: { agent: Agent; children: ReactNode }) {
  const [dialog, setDialog] = useState<TurnDialog>();
  return (
    <Opener value={setDialog}>
      {children}
      {dialog && <RewindDialog agent={agent} turn={dialog.turn} onClose={() => setDialog(undefined)} />}
    </Opener>
  );
}
