import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { formatWhen } from "@/ui/format";
import { isComposing } from "@/ui/typing";
import type { Agent } from "@sdk";
import { useState, type KeyboardEvent } from "react";
import { snooze } from "./actions";
import { useInbox } from "./inbox";
import { whom } from "./outcome";
import { perform } from "./perform";
import { parseWakeTime, snoozePresets } from "./snoozeTimes";

const close = () => useInbox.setState({ snoozing: undefined });

export function SnoozeDialog({ agents }: { agents: Agent[] }) {
  const [text, setText] = useState("");
  const now = new Date();
  const typed = parseWakeTime(text, now);
  const choose = (until: Date | undefined) => {
    if (!until) return;
    close();
    perform(snooze, agents, until);
  };
  return (
    <Dialog
      title={`Snooze ${whom(agents)}`}
      description="A snoozed agent carries on out of sight, and comes back unread. It wakes early if it newly needs you, or you send it a message."
      onClose={close}
      onSubmit={() => choose(parseWakeTime(text, new Date()))}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!typed}>
            Snooze
          </Button>
        </>
      }
    >
      <div className="space-y-2" onKeyDown={moveByArrow}>
        <div className="-mx-2">
          {snoozePresets(now).map(({ label, until }) => (
            <button
              key={label}
              type="button"
              className="flex h-8 w-full items-center justify-between rounded-md px-2 hover:bg-hover focus:bg-selected"
              onClick={() => choose(snoozePresets(new Date()).find((preset) => preset.label === label)?.until ?? until)}
            >
              {label} <span className="text-small text-faint">{formatWhen(until.toISOString())}</span>
            </button>
          ))}
        </div>
        <Field
          label="Or until"
          placeholder="17:30, 45m, 3d, fri 2pm, or year-month-day"
          value={text}
          onChange={setText}
        />
        <p role="status" className="min-h-[18px] text-small text-faint">
          {typed
            ? `Wakes ${formatWhen(typed.toISOString())}`
            : text.trim() && "Give a time in the next year, such as tomorrow 14:00."}
        </p>
      </div>
    </Dialog>
  );
}

function moveByArrow(event: KeyboardEvent<HTMLElement>): void {
  if (!["ArrowUp", "ArrowDown"].includes(event.key) || isComposing(event.nativeEvent)) return;
  event.preventDefault();
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("button, input")];
  const index = stops.findIndex((stop) => stop === event.target) + (event.key === "ArrowUp" ? -1 : 1);
  stops.at(index % stops.length)?.focus();
}
