import { useAgents } from "@/state/agents";
import { usePreferences } from "@/state/preferences";
import { useHarnesses } from "@/state/queries";
import { useWorkspaces } from "@/state/workspaces";
import { IconButton } from "@/ui/Button";
import { Picker, type Choice } from "@/ui/Picker";
import { isComposing } from "@/ui/typing";
import clsx from "clsx";
import { Layers, X } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import { agentsIn, states } from "./groups";
import { currentRows, focusList, groupAgentsBy, hideFilter, setFilter, useInbox } from "./inbox";

const groupings: Choice<"state" | "workspace">[] = [
  { value: "state", label: "By state" },
  { value: "workspace", label: "By workspace" },
];

export function FilterBar() {
  const { filter, focusWanted } = useInbox();
  const groupBy = usePreferences((preferences) => preferences.groupBy);
  const workspaces = useWorkspaces().map(({ id, name }) => ({ value: id, label: name }));
  const known = useHarnesses().data;
  const harnesses = useAgents(
    useShallow(({ byId }) => [...new Set(Array.from(byId.values(), ({ agent }) => agent.harness))].sort()),
  ).map((name) => ({ value: name, label: known?.find((harness) => harness.name === name)?.label ?? name }));
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (focusWanted !== "filter") return;
    field.current?.focus();
    field.current?.select();
    useInbox.setState({ focusWanted: undefined });
  }, [focusWanted]);

  return (
    <div
      role="search"
      aria-label="Filter and group"
      className="mx-2 mt-1.5 flex-none rounded-md border bg-raised has-[input:focus]:border-accent"
    >
      <div className="flex items-center pr-0.5">
        <input
          ref={field}
          dir="auto"
          aria-label="Filter agents"
          placeholder="Filter by title or branch"
          spellCheck={false}
          className="h-7 min-w-0 flex-1 px-2 outline-none"
          value={filter.text}
          onChange={(event) => setFilter({ text: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <IconButton small icon={X} label="Clear the filter" onClick={leave} />
      </div>
      <div className="flex flex-wrap border-t p-0.5 text-small [&_button]:h-6 [&_button]:gap-1 [&_button]:px-1.5">
        <Part part="state" name="State" choices={["Unread", ...states].map((value) => ({ value, label: value }))} />
        <Part part="workspace" name="Workspace" choices={workspaces} />
        <Part part="harness" name="Harness" choices={harnesses} />
        <Picker name="Group" icon={Layers} value={groupBy} choices={groupings} onChange={groupAgentsBy} />
      </div>
    </div>
  );
}

function Part({
  part,
  name,
  choices,
}: {
  part: "state" | "workspace" | "harness";
  name: string;
  choices: Choice<string>[];
}) {
  const value = useInbox(({ filter }) => filter[part]);
  return (
    <span className={clsx("flex min-w-0", value && "*:font-medium *:text-accent")}>
      <Picker
        name={`Filter by ${part}`}
        text={value ? undefined : name}
        value={value}
        choices={[{ value: "", label: `Any ${part}` }, ...choices]}
        onChange={(next) => setFilter({ [part]: next })}
      />
    </span>
  );
}

function leave(): void {
  hideFilter();
  focusList();
}

function onKeyDown(event: KeyboardEvent): void {
  if (isComposing(event.nativeEvent)) return;
  if (event.key === "Escape") leave();
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  const [first] = agentsIn(currentRows());
  if (first) focusList(first.id);
}
