import type { Picture } from "@/ui/Pictures";
import type { Attachment } from "@sdk";
import { api } from "./connection";

/** The images that were sent with a prompt. Their route needs the token, so they have no address. */
export function attachedPictures(agentId: string, attachments: Attachment[] = []): Picture[] {
  return attachments.map(({ id, name }) => ({
    id: `${agentId}/${id}`,
    name,
    load: () => api().attachment(agentId, id),
  }));
}
