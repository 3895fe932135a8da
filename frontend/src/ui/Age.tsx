import { create } from "zustand";
import { formatAge, formatTime } from "./format";

// The app's one repeating timer.
const useNow = create<number>((set) => {
  setInterval(() => set(Date.now(), true), 30_000);
  return Date.now();
});

export function Age({ time, className }: { time: string; className?: string }) {
  const age = useNow((now) => formatAge(now - Date.parse(time)));
  return (
    <time dateTime={time} title={formatTime(time)} className={className}>
      {age}
    </time>
  );
}
