import { vi } from "vitest";

// Test files share a worker, so each starts without the last one's globals and stores.
vi.unstubAllGlobals();
vi.resetModules();
vi.stubGlobal("navigator", { userAgent: "Linux", platform: "" }); // Node 20 has none
