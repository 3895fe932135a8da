import { closeDialog } from "@/state/dialogs";
import { demoteAgent } from "@/state/operations";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import type { Agent } from "@sdk";

export function BranchSwitchedDialog({ agent, message }: { agent: Agent; message: string }) {
  return (
    <Dialog
      title="Your main checkout is on another branch now"
      description={message}
      onClose={closeDialog}
      onSubmit={() => {
        closeDialog();
        void demoteAgent(agent, { force: true });
      }}
      actions={
        <>
          <Button autoFocus onClick={closeDialog}>
            Cancel
          </Button>
          <Button type="submit" look="primary">
            Demote anyway
          </Button>
        </>
      }
    />
  );
}
