import type { StartAgent } from "@sdk";
import { create } from "zustand";

/** A best-of-N that has been asked for. Its cost is shown before it starts. */
export interface BestOfRequest {
  request: StartAgent;
  /** Each is HARNESS, HARNESS:MODEL or a model alias. With none, the dialog offers some. */
  candidates: string[];
}

export interface OpenBestOf extends BestOfRequest {
  key: string;
  close: (started: boolean) => void;
}

export const useOpenBestOf = create<{ open?: OpenBestOf }>(() => ({}));

/** Resolves to true once the candidates have started, and to false if the dialog was closed. */
export function openBestOf(asked: BestOfRequest): Promise<boolean> {
  useOpenBestOf.getState().open?.close(false);
  return new Promise((resolve) => {
    const key = crypto.randomUUID();
    const close = (started: boolean) => {
      if (useOpenBestOf.getState().open?.key === key) useOpenBestOf.setState({ open: undefined });
      resolve(started);
    };
    useOpenBestOf.setState({ open: { ...asked, key, close } });
  });
}
