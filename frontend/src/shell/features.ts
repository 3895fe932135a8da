import { activityFeature } from "@/features/activity/feature";
import { artifactsFeature } from "@/features/artifacts/feature";
import { checksFeature } from "@/features/checks/feature";
import { forecastFeature } from "@/features/forecast/feature";
import { landingFeature } from "@/features/landing/feature";
import { bestOfFeature } from "@/features/bestof/feature";
import { planFeature } from "@/features/plan/feature";
import { subagentsFeature } from "@/features/subagents/feature";
import { gatherFeature } from "@/features/gather/feature";
import { cleanupFeature } from "@/features/cleanup/feature";
import { composerFeature } from "@/features/composer/feature";
import { conversationFeature } from "@/features/conversation/feature";
import { desktopFeature } from "@/features/desktop/feature";
import { filesFeature } from "@/features/files/feature";
import { forgesFeature } from "@/features/forges/feature";
import { hostsFeature } from "@/features/hosts/feature";
import { moveFeature } from "@/features/move/feature";
import { notificationsFeature } from "@/features/notifications/feature";
import { paletteFeature } from "@/features/palette/feature";
import { previewFeature } from "@/features/preview/feature";
import { pullFeature } from "@/features/pull/feature";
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
  moveFeature,
  sidebarFeature,
  composerFeature,
  queueFeature,
  reviewFeature,
  pullFeature,
  filesFeature,
  terminalFeature,
  previewFeature,
  desktopFeature,
  checksFeature,
  artifactsFeature,
  forecastFeature,
  landingFeature,
  bestOfFeature,
  planFeature,
  subagentsFeature,
  gatherFeature,
  activityFeature,
  cleanupFeature,
  notificationsFeature,
  settingsFeature,
  hostsFeature,
  forgesFeature,
  tilesFeature,
  menusFeature,
];
