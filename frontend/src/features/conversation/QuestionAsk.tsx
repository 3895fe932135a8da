import { GrowingField } from "@/ui/GrowingField";
import { OptionRow } from "@/ui/OptionRow";
import { sendsMessage } from "@/ui/typing";
import type { Answer, Ask } from "@sdk";
import { useId } from "react";
import { toggleOption } from "./questions";

interface QuestionAskProps {
  ask: Ask;
  answer: Omit<Answer, "ask">;
  onChange: (answer: Omit<Answer, "ask">) => void;
}

/** One part of a question, inside a form. Enter in its text submits that form. */
export function QuestionAsk({ ask, answer, onChange }: QuestionAskProps) {
  const { options = [], multiple } = ask;
  const { options: chosen = [], text = "" } = answer;
  const name = useId();
  return (
    <fieldset className="min-w-0 space-y-1.5">
      <legend className="whitespace-pre-wrap wrap-anywhere">
        <bdi>{ask.text}</bdi> {multiple && <span className="text-small text-faint">Choose any.</span>}
      </legend>
      {options.length > 0 && (
        <div className="divide-y overflow-hidden rounded-md border bg-page">
          {options.map(({ id, label, description }) => (
            <OptionRow
              key={id}
              type={multiple ? "checkbox" : "radio"}
              name={name}
              label={label}
              detail={description}
              checked={chosen.includes(id)}
              onPress={() => onChange({ ...answer, options: toggleOption(ask, chosen, id) })}
            />
          ))}
        </div>
      )}
      {ask.freeText && (
        <GrowingField
          aria-label="Your own words"
          placeholder={options.length > 0 ? "Or use your own words" : "Your answer"}
          rows={1}
          className="field max-h-48"
          value={text}
          onChange={(event) => onChange({ ...answer, text: event.target.value })}
          onKeyDown={(event) => {
            if (!sendsMessage(event.nativeEvent)) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      )}
    </fieldset>
  );
}
