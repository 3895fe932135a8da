import type { Feature } from "@/state/commands";

export const sidebarFeature: Feature = {};
