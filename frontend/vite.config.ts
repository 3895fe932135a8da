import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vitest/config";

// Hot reloading needs an inline script and a WebSocket, which the policy forbids.
const withoutPolicy: Plugin = {
  name: "without-content-security-policy",
  apply: "serve",
  transformIndexHtml: (html) => html.replace(/<meta\s+http-equiv="Content-Security-Policy"[^>]*>/, ""),
};

// `npm run dev` forwards API calls to the daemon at SPINNEY_URL, as if they came from its own page.
const daemon = process.env.SPINNEY_URL;

export default defineConfig({
  base: "./",
  plugins: [react(), tailwind(), withoutPolicy],
  resolve: { tsconfigPaths: true },
  server: { proxy: daemon ? { "/v1": { target: daemon, changeOrigin: true, headers: { origin: daemon } } } : {} },
  build: {
    // WebKit leaves new elements unmeasured while a pane's own stylesheet loads, which upsets resize observers.
    cssCodeSplit: false,
    outDir: "dist/app",
    assetsInlineLimit: 0, // the policy allows data: URLs only for pictures, which noVNC decodes that way
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      // @pierre/diffs loads these only for highlighters and themes that we never ask for. They weigh 18 MB.
      external: [/^shiki(\/|$)/, "@pierre/theming/themes", "@pierre/highlights/themes/loader"],
    },
  },
  // Starting a worker for each file took ten times as long as the tests.
  test: { include: ["{sdk,src}/**/*.test.{ts,tsx}"], isolate: false, setupFiles: "src/testSetup.ts" },
});
