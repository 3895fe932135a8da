import { openAgent } from "@/state/commands";
import { showPanel } from "@/state/panels";
import type { ReactNode } from "react";
import type { FileMention } from "./links";

/** Pressing or focusing anything in a tile makes it the active one, so by default the file is that agent's. */
export function openMention({ path, line }: FileMention, agentId = openAgent()?.id): void {
  if (agentId) showPanel(agentId, "files", { action: "mention", path, line });
}

interface FileLinkProps {
  file: FileMention;
  className?: string;
  children: ReactNode;
}

/** A path that opens in the editor. A button could neither wrap with its sentence nor be selected with it. */
export function FileLink({ file, className, children }: FileLinkProps) {
  return (
    <span
      role="button"
      tabIndex={0}
      title={`Open ${file.path} in the editor`}
      className={`cursor-pointer underline-offset-[3px] ${className ?? "underline decoration-line-strong hover:decoration-current"}`}
      onClick={() => openMention(file)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        openMention(file);
      }}
    >
      {children}
    </span>
  );
}
