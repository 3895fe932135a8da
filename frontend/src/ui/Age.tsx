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

export function Age({ time, className }: { time: string; className?: string }) {
  const age = useNow((now) => formatAge(now - Date.parse(time)));
  return (
    <time dateTime={time} title={formatTime(time)} className={className}>
      {age}
    </time>
  );
}
