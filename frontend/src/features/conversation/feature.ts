import type { Feature } from "@/state/commands";

export const conversationFeature: Feature = {};
