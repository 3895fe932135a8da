import type { Plan, PlanSpec, StepSpec } from "@sdk";
import { dependantsOf } from "./stages";

// Changes to a plan that is being edited. Each returns a new one.

export const mostSteps = 200;

export function specOf({ steps, shared, deferChecks }: Plan): PlanSpec {
  return {
    shared,
    deferChecks,
    steps: steps.map(({ id, title, prompt, owns, after, readOnly, harness, model, host, approval }) => {
      return { id, title, prompt, owns, after, readOnly, harness, model, host, approval };
    }),
  };
}

function freeId(steps: readonly StepSpec[], wanted: string): string {
  let id = wanted;
  for (let number = 2; steps.some((step) => step.id === id); number++) id = `${wanted}-${number}`;
  return id;
}

export function addStep(spec: PlanSpec, after?: string): [PlanSpec, id: string] {
  const id = freeId(spec.steps, `step-${spec.steps.length + 1}`);
  return [{ ...spec, steps: [...spec.steps, { id, prompt: "", after: after === undefined ? [] : [after] }] }, id];
}

export function changeStep(spec: PlanSpec, id: string, change: Partial<StepSpec>): PlanSpec {
  return { ...spec, steps: spec.steps.map((step) => (step.id === id ? { ...step, ...change } : step)) };
}

/** Gives a step that was never saved an ID after its title, since the daemon's messages name steps by ID. */
export function nameAfterTitle(spec: PlanSpec, id: string): [PlanSpec, id: string] {
  const title = spec.steps.find((step) => step.id === id)?.title ?? "";
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  if (!words) return [spec, id];
  const others = spec.steps.filter((step) => step.id !== id);
  const named = freeId(others, words.slice(0, 4).join("-").slice(0, 32));
  const rename = (each: string) => (each === id ? named : each);
  const steps = spec.steps.map((step) => ({ ...step, id: rename(step.id), after: step.after?.map(rename) }));
  return [{ ...spec, steps }, named];
}

/** Those that followed it then follow what it followed, so that the rest keep their order. */
export function removeStep(spec: PlanSpec, id: string): PlanSpec {
  const before = spec.steps.find((step) => step.id === id)?.after ?? [];
  const rejoin = (step: StepSpec) => {
    const after = step.after?.flatMap((each) => (each === id ? before : [each]));
    return { ...step, after: after && [...new Set(after)] };
  };
  return { ...spec, steps: spec.steps.filter((step) => step.id !== id).map(rejoin) };
}

/** The steps that this one cannot be made to follow, as each would close a cycle. */
export function cannotFollow(spec: PlanSpec, id: string): Set<string> {
  return dependantsOf(spec.steps, id).add(id);
}

/** Makes one step follow another, or ends that. */
export function toggleLink(spec: PlanSpec, from: string, to: string): PlanSpec {
  const after = spec.steps.find((step) => step.id === to)?.after ?? [];
  if (after.includes(from)) return changeStep(spec, to, { after: after.filter((id) => id !== from) });
  return cannotFollow(spec, to).has(from) ? spec : changeStep(spec, to, { after: [...after, from] });
}

/** The plan without what typing leaves in it, such as empty lines among its paths. */
export function tidy({ steps, shared, deferChecks }: PlanSpec): PlanSpec {
  const some = (items: string[] = []) => (items.length > 0 ? items : undefined);
  const paths = (lines: string[] = []) => some(lines.map((line) => line.trim()).filter(Boolean));
  return {
    steps: steps.map((step) => ({
      id: step.id,
      title: step.title?.trim() || undefined,
      prompt: step.prompt,
      owns: step.readOnly ? undefined : paths(step.owns),
      after: some(step.after),
      readOnly: step.readOnly || undefined,
      harness: step.harness || undefined,
      model: step.model?.trim() || undefined,
      host: step.host || undefined,
      approval: step.approval || undefined,
    })),
    shared: paths(shared),
    deferChecks: deferChecks || undefined,
  };
}
