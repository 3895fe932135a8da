import type { Feature } from "@/state/commands";
import { openForecast } from "@/state/forecast";
import { TriangleAlert } from "lucide-react";
import { ForecastBanner } from "./ForecastBanner";
import { ForecastOverlay } from "./ForecastDialog";

export const forecastFeature: Feature = {
  commands: (agent) =>
    agent && !agent.discarded && !agent.archived
      ? [
          {
            id: "forecast",
            label: "Show forecast conflicts",
            group: "Parallel work",
            icon: TriangleAlert,
            run: () => openForecast(agent.id),
          },
        ]
      : [],
  agentActions: ({ id, clashes }) =>
    clashes?.length ? [{ label: "Show conflicts…", icon: TriangleAlert, run: () => openForecast(id) }] : [],
  Banner: ForecastBanner,
  Overlay: ForecastOverlay,
};
