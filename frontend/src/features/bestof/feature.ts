import type { Feature } from "@/state/commands";

export const bestOfFeature: Feature = {};
