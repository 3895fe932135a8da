import { activityFeature } from "@/features/activity/feature";
import { cleanupFeature } from "@/features/cleanup/feature";
import { composerFeature } from "@/features/composer/feature";
import { conversationFeature } from "@/features/conversation/feature";
import { filesFeature } from "@/features/files/feature";
import { notificationsFeature } from "@/features/notifications/feature";
import { paletteFeature } from "@/features/palette/feature";
import { previewFeature } from "@/features/preview/feature";
import { queueFeature } from "@/features/queue/feature";
import { reviewFeature } from "@/features/review/feature";
import { settingsFeature } from "@/features/settings/feature";
import { sidebarFeature } from "@/features/sidebar/feature";
import { terminalFeature } from "@/features/terminal/feature";
import type { Feature } from "@/state/commands";
import { menusFeature } from "./menus";
import { screensFeature } from "./screenCommands";
import { tilesFeature } from "./tileCommands";

export const features: Feature[] = [
  screensFeature,
  paletteFeature,
  conversationFeature,
  sidebarFeature,
  composerFeature,
  queueFeature,
  reviewFeature,
  filesFeature,
  terminalFeature,
  previewFeature,
  activityFeature,
  cleanupFeature,
  notificationsFeature,
  settingsFeature,
  tilesFeature,
  menusFeature,
];
