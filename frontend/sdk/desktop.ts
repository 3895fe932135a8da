import { body, byId, type Http, type Schemas } from "./http";
import { openSocket } from "./terminalSocket";

export type Desktop = Schemas["Desktop"];

export function desktopCalls({ GET, POST, endpoint }: Http) {
  return {
    /** It wakes no pod. The event desktop.updated follows each change. */
    desktop: (id: string) => body(GET("/v1/agents/{id}/desktop", byId(id))),
    startDesktop: (id: string, request: Schemas["StartDesktop"] = {}) =>
      body(POST("/v1/agents/{id}/desktop", { ...byId(id), body: request })),
    stopDesktop: (id: string) => body(POST("/v1/agents/{id}/desktop/stop", byId(id))),
    screenshotDesktop: (id: string, request: Schemas["CaptureDesktop"] = {}) =>
      body(POST("/v1/agents/{id}/desktop/screenshot", { ...byId(id), body: request })),
    startRecording: (id: string, request: Schemas["CaptureDesktop"] = {}) =>
      body(POST("/v1/agents/{id}/desktop/recording", { ...byId(id), body: request })),
    stopRecording: (id: string) => body(POST("/v1/agents/{id}/desktop/recording/stop", byId(id))),
    /** Its messages are a stream of RFB, for a VNC viewer. */
    attachDesktop: (id: string) =>
      openSocket(endpoint, `/v1/agents/${encodeURIComponent(id)}/desktop`, "spinney.desktop.v1"),
  };
}
