import { defineConfig } from "@playwright/test";
import { findProgram } from "./e2e/programs";

/** The main loop, which `make test` has time for. `make test-screens` runs the others. */
const core = /\/(agents|changes|keyboard|tiles)\.spec\.ts$/;

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/setup.ts",
  projects: [
    { name: "core", testMatch: core },
    { name: "screens", testIgnore: core },
  ],
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      // The headless shell draws the same pages without building a browser window for each test.
      executablePath:
        process.env.CHROMIUM ?? findProgram("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    },
  },
});
