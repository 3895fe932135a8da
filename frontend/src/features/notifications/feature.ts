import type { Feature } from "@/state/commands";
import { toastOnFailure } from "@/ui/toasts";
import { Bell } from "lucide-react";
import { Notifications } from "./Notifications";
import { sendTest } from "./presence";

export const notificationsFeature: Feature = {
  commands: () => [
    {
      id: "test-notification",
      label: "Send a test notification",
      group: "Settings",
      icon: Bell,
      run: () => toastOnFailure("No notification was shown", sendTest()),
    },
  ],
  Overlay: Notifications,
};
