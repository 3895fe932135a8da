import type { Feature } from "@/state/commands";

export const subagentsFeature: Feature = {};
