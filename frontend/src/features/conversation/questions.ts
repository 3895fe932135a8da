import type { Answer, Ask, Question } from "@sdk";

/** What has been chosen and typed so far, by ask. */
export type Draft = ReadonlyMap<string, Omit<Answer, "ask">>;

/** Chooses an option, or takes the choice back. They stay in the ask's own order. */
export function toggleOption({ multiple, options = [] }: Ask, chosen: string[], id: string): string[] {
  if (chosen.includes(id)) return chosen.filter((other) => other !== id);
  return multiple ? options.map((option) => option.id).filter((other) => other === id || chosen.includes(other)) : [id];
}

/** Undefined until every ask has an answer. */
export function completeAnswers(asks: Ask[], draft: Draft): Answer[] | undefined {
  const answers = asks.map(({ id }) => {
    const { options = [], text = "" } = draft.get(id) ?? {};
    return { ask: id, options, text: text.trim() };
  });
  return answers.every(({ options, text }) => options.length > 0 || text) ? answers : undefined;
}

/** The answer that an ask was given, in words. Empty if it had none. */
export function describeAnswer({ id, options = [] }: Ask, answers: Answer[] = []): string {
  const answer = answers.find(({ ask }) => ask === id);
  const labels = answer?.options?.map((chosen) => options.find((option) => option.id === chosen)?.label ?? chosen);
  return [...(labels ?? []), answer?.text].filter(Boolean).join(", ");
}

/** One line on a question that is no longer open. */
export function summariseQuestion(question: Question): { outcome: string; detail: string } {
  const { state, title = "", asks = [], plan, answers, feedback = "" } = question;
  if (state === "accepted") return { outcome: "Plan accepted", detail: title };
  if (state === "rejected") return { outcome: "Plan rejected", detail: feedback || title };
  if (state === "answered") {
    const given = asks.map((ask) => describeAnswer(ask, answers)).filter(Boolean);
    return { outcome: "You answered", detail: given.join(" · ") };
  }
  const outcome = `${plan ? "Plan" : "Question"} ${state === "skipped" ? "skipped" : "not answered"}`;
  return { outcome, detail: asks[0]?.text ?? title };
}
