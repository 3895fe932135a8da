import { api } from "@/state/connection";
import { refreshRules, useRules } from "@/state/queries";
import { useWorkspace, useWorkspaces } from "@/state/workspaces";
import { Button, IconButton, onSingleClick } from "@/ui/Button";
import { Section } from "@/ui/Page";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import type { AddRule, Rule } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Check, Hand, Trash2, X } from "lucide-react";
import { useState } from "react";

const effects = {
  allow: { label: "Allow", detail: "Goes ahead without asking.", Icon: Check, colour: "text-done" },
  ask: { label: "Ask", detail: "Asks you, even where a rule allows it.", Icon: Hand, colour: "text-needs-you" },
  deny: { label: "Deny", detail: "Is refused, whatever else allows it.", Icon: X, colour: "text-failed" },
};
const effectChoices = (["allow", "ask", "deny"] as const).map((value) => ({ value, ...effects[value] }));
const everywhere = "All workspaces";

async function addRule({ workspace, pattern, effect }: AddRule): Promise<void> {
  await api().addRule({ workspace, pattern, effect });
  await refreshRules();
}

async function removeRule(id: string): Promise<void> {
  const rule = await api().removeRule(id);
  await refreshRules();
  showToast({
    level: "done",
    title: "Removed the rule",
    lines: [`${effects[rule.effect].label} ${rule.pattern}`],
    action: { label: "Undo", run: () => toastOnFailure("Could not add the rule again", addRule(rule)) },
  });
}

/** The user's standing answers to approvals. */
export function Rules() {
  const { data: rules, error } = useRules();
  return (
    <Section title="Rules">
      <Problem error={error} />
      <div className="divide-y card">
        <ul aria-label="Your rules" className="divide-y">
          {rules?.length === 0 && (
            <li className="px-3.5 py-3 text-soft">No rules yet. Add one here, or with Always allow on a request.</li>
          )}
          {rules?.map((rule) => (
            <RuleRow key={rule.id} rule={rule} />
          ))}
        </ul>
        <NewRule />
      </div>
      <p className="text-small text-faint">
        A pattern is like <code>Shell(npm test *)</code>, <code>Read(docs/**)</code>, <code>Write(src/**)</code>,{" "}
        <code>WebFetch(*.example.org)</code> or <code>Mcp(server:tool)</code>. Deny beats ask, and ask beats allow.
      </p>
    </Section>
  );
}

function RuleRow({ rule: { id, workspace, pattern, effect } }: { rule: Rule }) {
  const place = useWorkspace(workspace ?? "")?.name ?? "A removed workspace";
  const remove = useMutation({
    mutationFn: () => removeRule(id),
    onError: (error) => showFailure("Could not remove the rule", error),
  });
  const { label, Icon, colour } = effects[effect];
  return (
    <li className="flex items-center gap-2 py-1.5 pr-2 pl-3.5">
      <Icon className={colour} />
      <span className="w-11 flex-none">{label}</span>
      <code className="min-w-0 flex-1 text-small whitespace-pre-wrap wrap-anywhere">{pattern}</code>
      <span className="max-w-40 truncate text-small text-faint">{workspace ? place : everywhere}</span>
      <IconButton
        icon={Trash2}
        label={`Remove ${pattern}`}
        disabled={remove.isPending}
        onClick={onSingleClick(remove.mutate)}
      />
    </li>
  );
}

function NewRule() {
  const [effect, setEffect] = useState<Rule["effect"]>("allow");
  const [pattern, setPattern] = useState("");
  const [workspace, setWorkspace] = useState("");
  const places: Choice<string>[] = [
    { value: "", label: everywhere },
    ...useWorkspaces().map(({ id, name }) => ({ value: id, label: name })),
  ];
  const add = useMutation({ mutationFn: addRule, onSuccess: () => setPattern("") });
  return (
    <form
      aria-label="New rule"
      className="space-y-2 p-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        if (!add.isPending) add.mutate({ workspace, pattern: pattern.trim(), effect });
      }}
    >
      <div className="flex gap-1.5">
        <Picker outlined name="Effect" value={effect} choices={effectChoices} onChange={setEffect} />
        <input
          aria-label="Pattern"
          placeholder="Shell(npm test *)"
          spellCheck={false}
          className="field h-[30px] min-w-0 font-mono text-small"
          value={pattern}
          onChange={(event) => setPattern(event.target.value)}
        />
        <Picker outlined name="For" value={workspace} choices={places} onChange={setWorkspace} />
        <Button type="submit" disabled={!pattern.trim()} busy={add.isPending}>
          Add
        </Button>
      </div>
      <Problem error={add.error} />
    </form>
  );
}
