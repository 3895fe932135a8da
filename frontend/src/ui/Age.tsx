import { create } from "zustand";
import { formatAge, formatTime } from "./format";

// The app's one repeating timer.
const useNow = create<number>((set) => {
  setInterval(() => set(Date.now(), true), 30_000);
  return Date.now();
});

/** Today's date, for what must be worked out again after midnight. */
export function useDate(): string {
  return useNow((now) => new Date(now).toDateString());
}

/** With `inSentence`, it reads "4m ago" or "just now". */
export function Age({ time, inSentence, className }: { time: string; inSentence?: boolean; className?: string }) {
  const age = useNow((now) => formatAge(now - Date.parse(time)));
  return (
    <time dateTime={time} title={formatTime(time)} className={className}>
      {!inSentence ? age : age === "now" ? "just now" : `${age} ago`}
    </time>
  );
}
