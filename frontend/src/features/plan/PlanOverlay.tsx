import { OverlayBoundary } from "@/ui/PaneBoundary";
import { lazy } from "react";
import { useSheet } from "./opened";

const OpenSheet = lazy(() => import("./OpenSheet"));

export function PlanOverlay() {
  const { sheet } = useSheet();
  if (!sheet) return null;
  return (
    <OverlayBoundary>
      <OpenSheet {...sheet} />
    </OverlayBoundary>
  );
}
