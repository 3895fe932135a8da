import type { Feature } from "@/state/commands";

export const paletteFeature: Feature = {};
