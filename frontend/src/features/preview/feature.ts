import type { Feature } from "@/state/commands";

export const previewFeature: Feature = {};
