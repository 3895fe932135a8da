import { showFailure } from "@/ui/toasts";
import type RFB from "@novnc/novnc";
import { useEffect, useState, useSyncExternalStore } from "react";
import { refreshDesktop } from "./useDesktop";
import { keepViewing, setControl, setScaling } from "./viewer";

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

interface Viewing {
  rfb?: RFB;
  controlling?: boolean;
  dropped?: boolean;
}

/** Is connected only while it can be seen. Each connection begins by watching. */
export function useViewer(agentId: string, target: HTMLElement | null, shown: boolean) {
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden) && shown;
  const [viewing, setViewing] = useState<Viewing>({});
  useEffect(() => {
    if (!target || !visible) return;
    let stop: (() => void) | undefined;
    let left = false;
    const view = ({ default: Viewer }: { default: typeof RFB }) => {
      if (left) return;
      const onDrop = () => {
        setViewing({ dropped: true });
        void refreshDesktop(agentId);
      };
      stop = keepViewing({ Viewer, agentId, target, onConnect: (rfb) => setViewing({ rfb }), onDrop });
    };
    import("@novnc/novnc").then(view).catch((thrown: unknown) => showFailure("Could not show the desktop", thrown));
    return () => {
      left = true;
      stop?.();
      setViewing({});
    };
  }, [agentId, target, visible]);

  const [actualSize, setActualSize] = useState(false);
  const { rfb } = viewing;
  useEffect(() => {
    if (rfb) setScaling(rfb, !actualSize);
  }, [rfb, actualSize]);

  const control = (controlling: boolean) => {
    if (!rfb) return;
    setControl(rfb, controlling);
    setViewing({ rfb, controlling });
  };
  return { ...viewing, control, actualSize, setActualSize };
}
