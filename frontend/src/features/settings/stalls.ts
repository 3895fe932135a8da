import { formatHours } from "@/ui/format";
import type { Choice } from "@/ui/Picker";

/** The usual stall times, and the one in the settings file, whatever it is. */
export function stallChoices(current: number): Choice<string>[] {
  const times = [...new Set([2, 5, 10, 20, 30, 60, current])].filter((minutes) => minutes > 0).sort((a, b) => a - b);
  return [
    ...times.map((minutes) => ({ value: String(minutes), label: `After ${formatHours(minutes / 60)}` })),
    { value: "0", label: "Never" },
  ];
}
