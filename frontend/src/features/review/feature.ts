import type { Feature } from "@/state/commands";

export const reviewFeature: Feature = {};
