import type { FileChange } from "@sdk";
import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";

const statuses = {
  added: { Icon: SquarePlus, colour: "text-done" },
  modified: { Icon: SquareDot, colour: "text-faint" },
  deleted: { Icon: SquareMinus, colour: "text-failed" },
  renamed: { Icon: SquareArrowRight, colour: "text-working" },
};

export function FileStatusIcon({ status }: { status: FileChange["status"] }) {
  const { Icon, colour } = statuses[status];
  return <Icon role="img" aria-label={status} className={colour} />;
}
