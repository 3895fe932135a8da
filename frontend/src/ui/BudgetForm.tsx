import type { Budget } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { useId, useState, type ReactNode } from "react";
import { amountText, budgetParts, parseAmount, type BudgetPart } from "./budget";
import { Button } from "./Button";
import { Problem } from "./Problem";

const labels = { usd: "Dollars", tokens: "Tokens", turns: "Turns", minutes: "Minutes" };

type Typed = Partial<Record<BudgetPart, string>>;

function read(budget: Budget, typed: Typed) {
  const fields = budgetParts.map((part) => {
    const text = typed[part] ?? amountText(budget[part]);
    return { part, text, ...parseAmount(part, text) };
  });
  const value: Budget = Object.fromEntries(fields.map(({ part, amount }) => [part, amount]));
  return { fields, value, wrong: fields.find(({ problem }) => problem) };
}

interface BudgetFormProps {
  name: string;
  /** What the fields start with. Give the form a key to start it afresh. */
  budget: Budget;
  submitLabel: string;
  /** What it throws is shown under the fields. */
  onSubmit: (budget: Budget) => unknown;
  /** Told of each change that leaves a valid budget. */
  onChange?: (budget: Budget) => void;
  onCancel?: () => void;
  note?: ReactNode;
  autoFocus?: boolean;
}

/** The four limits of a budget. They are two to a row, or four where there is room. */
export function BudgetForm({
  name,
  budget,
  submitLabel,
  onSubmit,
  onChange,
  onCancel,
  note,
  autoFocus,
}: BudgetFormProps) {
  const problemId = useId();
  const [typed, setTyped] = useState<Typed>({});
  const [tried, setTried] = useState(false);
  const save = useMutation({ mutationFn: async (next: Budget) => await onSubmit(next) });
  const { fields, wrong, value } = read(budget, typed);
  const type = (part: BudgetPart, text: string) => {
    const next = { ...typed, [part]: text };
    setTyped(next);
    const outcome = read(budget, next);
    if (!outcome.wrong) onChange?.(outcome.value);
  };
  return (
    <form
      aria-label={name}
      className="@container space-y-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (!wrong && !save.isPending) save.mutate(value);
      }}
    >
      <div className="grid grid-cols-2 gap-2 @sm:grid-cols-4">
        {fields.map(({ part, text, problem }) => (
          <label key={part} className="space-y-1">
            <span className="block text-small text-soft">{labels[part]}</span>
            <input
              autoFocus={autoFocus && part === "usd"}
              placeholder="No limit"
              spellCheck={false}
              aria-invalid={tried && problem !== undefined}
              aria-describedby={tried && part === wrong?.part ? problemId : undefined}
              className={clsx("field tabular-nums", tried && problem && "border-failed!")}
              value={text}
              onChange={(event) => type(part, event.target.value)}
            />
          </label>
        ))}
      </div>
      {tried && wrong && (
        <p id={problemId} role="alert" className="text-small text-failed">
          {labels[wrong.part]}: {wrong.problem}
        </p>
      )}
      {note && <p className="text-small text-faint">{note}</p>}
      <Problem error={save.error} />
      <div className="flex justify-end gap-2">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" look="primary" busy={save.isPending}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
