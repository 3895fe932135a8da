import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { storage } from "@/state/storage";

/** Whether terminals are read aloud. It slows them down, so it is asked for. */
export const useScreenReader = create<{ on: boolean }>()(
  persist((): { on: boolean } => ({ on: false }), {
    name: "spinney.terminal-screen-reader",
    storage: createJSONStorage(() => storage),
  }),
);
