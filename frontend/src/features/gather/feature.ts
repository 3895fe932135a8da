import type { Feature } from "@/state/commands";

export const gatherFeature: Feature = {};
