import type { Feature } from "@/state/commands";

export const forecastFeature: Feature = {};
