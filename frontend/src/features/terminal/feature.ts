import type { Feature } from "@/state/commands";

export const terminalFeature: Feature = {};
