import { App } from "@/shell/App";
import { connectWindow } from "@/shell/window";
import { queryClient } from "@/state/queries";
import { stayInSync } from "@/state/sync";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "./styles.css";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root element.");

void stayInSync();
connectWindow();
createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
