import type { Feature } from "@/state/commands";

export const composerFeature: Feature = {};
