import { useAgent } from "@/state/agents";
import { Button, IconButton, onSingleClick } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Loading } from "@/ui/Empty";
import { Badge } from "@/ui/labels";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Agent, Task, TaskChange } from "@sdk";
import clsx from "clsx";
import { X } from "lucide-react";
import { useRef, useState } from "react";
import { useTaskChange, useTasks } from "./queries";

/** The list that the user, an agent and all its subagents share. */
export function Tasks({ agent }: { agent: Agent }) {
  const { data: tasks, error } = useTasks(agent.id);
  const change = useTaskChange(agent.id);
  const [text, setText] = useState("");
  const field = useRef<HTMLInputElement>(null);
  const completed = tasks?.filter(({ status }) => status === "completed").length ?? 0;
  const add = () => {
    setText(""); // at once, so that the next can be typed
    change.mutate({ text }, { onError: () => setText((typed) => typed || text) });
  };
  const edit = (edited: TaskChange) => {
    change.mutate(edited);
    if (edited.remove) field.current?.focus();
  };
  const progress = tasks?.length ? (
    <span className="text-small text-soft">{`${completed} of ${tasks.length} done`}</span>
  ) : undefined;
  return (
    <Section title="Shared tasks" action={progress}>
      <Problem error={change.error ?? error} />
      {!tasks && !error && <Loading label="Loading the tasks" />}
      {tasks && (
        <div className="divide-y card">
          {tasks.length > 0 && (
            <ul className="py-1">
              {tasks.map((task) => (
                <TaskRow key={task.id} task={task} onChange={edit} />
              ))}
            </ul>
          )}
          <form
            className="flex gap-1.5 p-2"
            onSubmit={(event) => {
              event.preventDefault();
              if (text.trim()) add();
            }}
          >
            <input
              ref={field}
              aria-label="New task"
              placeholder="A task for any of these agents to take up"
              autoComplete="off"
              className="field h-[30px] min-w-0"
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
            <Button type="submit" disabled={!text.trim()}>
              Add
            </Button>
          </form>
        </div>
      )}
    </Section>
  );
}

function TaskRow({ task, onChange }: { task: Task; onChange: (change: TaskChange) => void }) {
  const { id, text, status, note } = task;
  const owner = useAgent(task.owner)?.title;
  const done = status === "completed";
  return (
    <li className="flex items-start gap-1 px-2 py-1">
      <Checkbox
        label={text}
        checked={done}
        onChange={(now) => onChange({ id, status: now ? "completed" : "pending" })}
      />
      <div className="min-w-0 flex-1 pt-0.5 wrap-anywhere">
        <p className={clsx(done && "text-soft line-through")}>
          {text} {status === "in_progress" && <Badge accent>In progress</Badge>}
        </p>
        {(owner ?? note) && <p className="text-small text-soft">{[owner, note].filter(Boolean).join(" · ")}</p>}
      </div>
      <IconButton
        small
        icon={X}
        label={`Remove ${text}`}
        onClick={onSingleClick(() => onChange({ id, remove: true }))}
      />
    </li>
  );
}
