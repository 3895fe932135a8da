import { parseWhen } from "@/ui/when";

const morningHour = 9;
const eveningHour = 18;
const hourMs = 3_600_000;
const longestMs = 366 * 24 * hourMs;
const weekdays = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

function dayAt(now: Date, days: number, hour: number, minute = 0): Date {
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, hour, minute);
}

/** From 1 to 7. */
function daysUntil(weekday: number, now: Date): number {
  return ((weekday - now.getDay() + 6) % 7) + 1;
}

export function snoozePresets(now: Date): { label: string; until: Date }[] {
  const inHours = (hours: number) => new Date(now.getTime() + hours * hourMs);
  const evening = dayAt(now, 0, eveningHour);
  const toMonday = daysUntil(1, now);
  return [
    { label: "In 1 hour", until: inHours(1) },
    { label: "In 3 hours", until: inHours(3) },
    ...(evening > inHours(1) ? [{ label: "This evening", until: evening }] : []),
    { label: "Tomorrow", until: dayAt(now, 1, morningHour) },
    { label: "Next week", until: dayAt(now, toMonday === 1 ? 8 : toMonday, morningHour) },
  ];
}

/** Reads "45m", "17:30", "3d", "2w", or a day such as "tomorrow", "fri" or "2030-01-31" with or without a time. */
export function parseWakeTime(text: string, now: Date): Date | undefined {
  const typed = text.trim().toLowerCase().replace(/\s+/g, " ");
  const until = parseWhen(typed, now) ?? inDays(typed, now) ?? onDay(typed, now);
  return until && until > now && until.getTime() - now.getTime() < longestMs ? until : undefined;
}

function inDays(typed: string, now: Date): Date | undefined {
  const [, number, days] = /^(?:in )?(\d{1,3}) ?(?:(d|days?)|w|weeks?)$/.exec(typed) ?? [];
  return number ? dayAt(now, Number(number) * (days ? 1 : 7), now.getHours(), now.getMinutes()) : undefined;
}

function onDay(typed: string, now: Date): Date | undefined {
  const [name = "", ...rest] = typed.split(" ");
  const day = dayNamed(name, now);
  if (!day) return undefined;
  // Just before that day begins, the next such time is on it.
  return rest.length > 0
    ? parseWhen(`at ${rest.join(" ").replace(/^at /, "")}`, new Date(day.getTime() - 1))
    : dayAt(day, 0, morningHour);
}

function dayNamed(name: string, now: Date): Date | undefined {
  if (name === "today" || name === "tomorrow") return dayAt(now, name === "today" ? 0 : 1, 0);
  const weekday = name.length >= 3 ? weekdays.findIndex((each) => each.startsWith(name)) : -1;
  if (weekday >= 0) return dayAt(now, daysUntil(weekday, now), 0);
  const [year = NaN, month = NaN, date = NaN] = /^\d{4}-\d\d?-\d\d?$/.test(name) ? name.split("-").map(Number) : [];
  const day = new Date(year, month - 1, date);
  return day.getMonth() === month - 1 ? day : undefined;
}
