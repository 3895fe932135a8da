import type { Feature } from "@/state/commands";

export const planFeature: Feature = {};
