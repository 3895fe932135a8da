import type { Feature } from "@/state/commands";

export const checksFeature: Feature = {};
