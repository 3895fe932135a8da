import type { Feature } from "@/state/commands";

export const landingFeature: Feature = {};
