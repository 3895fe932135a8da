/** As much of a step as the shape of a plan depends on. */
export interface Linked {
  id: string;
  after?: string[];
}

/**
 * Groups steps so that each comes one stage after the latest that it follows. A plan that is being edited may be
 * wrong, so an unknown step and the link that closes a cycle are passed over.
 */
export function stagesOf(steps: readonly Linked[]): string[][] {
  const before = new Map(steps.map(({ id, after = [] }) => [id, after]));
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    const known = depths.get(id);
    if (known !== undefined || !before.has(id)) return known ?? -1;
    depths.set(id, -1);
    const depth = 1 + Math.max(-1, ...(before.get(id) ?? []).map(depthOf));
    depths.set(id, depth);
    return depth;
  };
  const stages: string[][] = [];
  for (const id of before.keys()) (stages[depthOf(id)] ??= []).push(id);
  return stages;
}

/** The steps that cannot start until this one is merged, however far down. */
export function dependantsOf(steps: readonly Linked[], id: string): Set<string> {
  const found = new Set([id]);
  for (const reached of found) {
    for (const step of steps) if (step.after?.includes(reached)) found.add(step.id);
  }
  found.delete(id);
  return found;
}
