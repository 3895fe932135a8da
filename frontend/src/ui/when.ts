const minuteMs = 60_000;
const delay = /^(?:in )?(?:(\d+(?:\.\d+)?) ?h(?:ours?|rs?)?)? ?(?:(\d+) ?m(?:in(?:ute)?s?)?)?$/;
const clock = /^(?:at )?(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?$/;
const longestDelayMs = 31 * 24 * 60 * minuteMs;

/** Reads "17:30" or "5pm" as the next such time, and "45m" or "2h" as that long from now. */
export function parseWhen(text: string, now: Date): Date | undefined {
  const typed = text.trim().toLowerCase().replace(/\s+/g, " ");
  const [, hours = "0", minutes = "0"] = delay.exec(typed) ?? [];
  const delayMs = (Number(hours) * 60 + Number(minutes)) * minuteMs;
  if (delayMs > 0) return delayMs <= longestDelayMs ? new Date(now.getTime() + delayMs) : undefined;

  const [, hour, minute, half] = clock.exec(typed) ?? [];
  // A bare number could be an hour of the day or a wait.
  if (!hour || (!minute && !half) || Number(hour) > (half ? 12 : 23) || Number(minute) > 59) return undefined;
  const hourOfDay = half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour);
  const on = (day: number) => new Date(now.getFullYear(), now.getMonth(), day, hourOfDay, Number(minute ?? 0));
  return on(now.getDate()) > now ? on(now.getDate()) : on(now.getDate() + 1);
}
