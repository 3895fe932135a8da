export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n.toLocaleString("en-GB")} ${n === 1 ? noun : plural}`;
}

/** "a, b and c". */
export function listed(words: string[]): string {
  return new Intl.ListFormat("en-GB").format(words);
}

export function branchName(branch: string): string {
  return branch || "a detached HEAD";
}

/** A length of time in the largest unit of which it has at least one: "7 days", "1.5 hours". */
export function formatHours(hours: number): string {
  const inUnit = (n: number, unit: string) => count(Math.round(n * 10) / 10, unit);
  if (hours >= 24) return inUnit(hours / 24, "day");
  if (hours >= 1) return inUnit(hours, "hour");
  return hours * 60 >= 1 ? inUnit(hours * 60, "minute") : count(Math.ceil(hours * 3600), "second");
}

/** How long ago, in the largest whole unit: "now", "4m", "2h", "3d", "5w". */
export function formatAge(elapsedMs: number): string {
  const minutes = Math.floor(elapsedMs / 60_000);
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  if (minutes < 1) return "now";
  if (hours < 1) return `${minutes}m`;
  if (days < 1) return `${hours}h`;
  return days < 14 ? `${days}d` : `${Math.floor(days / 7)}w`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return "<1s";
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const twoDigits = (n: number) => String(n % 60).padStart(2, "0");
  if (minutes < 1) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${twoDigits(seconds)}s` : `${Math.floor(minutes / 60)}h ${twoDigits(minutes)}m`;
}

export function formatCost(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1 << 30) return `${(bytes / (1 << 30)).toFixed(1)} GiB`;
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}

export function formatTime(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A time that is near: "at 15:30", "tomorrow at 09:00", "on 3 Jan at 09:00". */
export function formatWhen(time: string, now = new Date()): string {
  const then = new Date(time);
  const clock = `at ${then.toLocaleTimeString(undefined, { timeStyle: "short" })}`;
  const tomorrow = new Date(now.getFullYear(), now.getMonth(), now.getDate() + 1);
  if (then.toDateString() === now.toDateString()) return clock;
  if (then.toDateString() === tomorrow.toDateString()) return `tomorrow ${clock}`;
  return `on ${then.toLocaleDateString(undefined, { day: "numeric", month: "short" })} ${clock}`;
}

const ansiSequence = new RegExp(`${String.fromCharCode(27)}\\[[0-9;?]*[A-Za-z]`, "g");

export function withoutAnsi(text: string): string {
  return text.replace(ansiSequence, "");
}
