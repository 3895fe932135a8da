import type { Feature } from "@/state/commands";

export const filesFeature: Feature = {};
