import type { Feature } from "@/state/commands";

export const notificationsFeature: Feature = {};
