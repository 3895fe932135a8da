import { Loading } from "@/ui/Empty";
import type { Terminal } from "@sdk";
import { lazy, Suspense, type ReactNode, type Ref } from "react";

const Screen = lazy(() => import("./Screen"));

export interface TerminalHandle {
  id: string;
  focus: () => void;
  type: (keys: string) => void;
  find: () => void;
}

export interface TerminalViewProps {
  id: string;
  /** Set for one that was opened on a host, and is no agent's. */
  host?: string;
  label: string;
  /** One that is covered leaves the terminal's size to its other viewers. */
  shown?: boolean;
  /** Set once the view is ready. */
  handle?: Ref<TerminalHandle>;
  /** Drawn under the output while no program runs. */
  renderEnd?: (terminal: Terminal) => ReactNode;
}

/** Shows one of the daemon's terminals, and types into it. It fills a flex parent. */
export function TerminalView(props: TerminalViewProps) {
  return (
    <Suspense fallback={<Loading label="Loading the terminal" />}>
      <Screen key={props.id} {...props} />
    </Suspense>
  );
}
