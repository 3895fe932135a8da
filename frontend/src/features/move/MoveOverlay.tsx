import { useAgent } from "@/state/agents";
import { useOpenMove } from "@/state/moving";
import { useTakeOver } from "./actions";
import { MoveDialog } from "./MoveDialog";
import { TakeOverDialog } from "./TakeOverDialog";

export function MoveOverlay() {
  const { open } = useOpenMove();
  const moved = useAgent(open?.agentId);
  const taken = useAgent(useTakeOver().agentId);
  return (
    <>
      {open && moved && <MoveDialog key={open.key} agent={moved} open={open} />}
      {taken && <TakeOverDialog key={taken.id} agent={taken} />}
    </>
  );
}
