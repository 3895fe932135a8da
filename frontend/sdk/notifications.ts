import { body, byId, type Http, type Schemas } from "./http";

export type Viewer = Schemas["Viewer"];
export type ViewerRequest = Schemas["ViewerRequest"];
export type AgentNotification = Schemas["Notification"];

export function notificationCalls({ POST }: Http) {
  return {
    /** For the viewer of an open event stream. See followEvents. */
    reportViewer: (id: string, viewer: Viewer) => body(POST("/v1/viewers/{id}", { ...byId(id), body: viewer })),
    /** Throws `unavailable`, with the reason, where none can be shown. */
    testNotification: () => body(POST("/v1/notifications/test")),
  };
}
