import type { Agent, OpenPullRequests, Proposal, Publication, Push } from "@sdk";
import { api } from "./connection";
import { clearPublishForm, publishForm, type PublishForm } from "./publishForm";
import { showPublications } from "./pulls";

export function pushRequest({ root, needsFork, pullRequest }: Publication, form: PublishForm): Push {
  const { message, onlyCommitted, skipHooks, fork } = form;
  // An open pull request says itself where its branch is.
  const toFork = pullRequest?.state !== "open" && (needsFork === true || fork === true);
  return { root, message: message?.trim() || undefined, onlyCommitted, skipHooks, fork: toFork };
}

/** The requests that open a pull request for each of the due roots, with the text that the user sees, and touch no other root. */
export function openRequests(
  due: Publication[],
  roots: Publication[],
  form: PublishForm,
  drafted: Proposal[] = [],
): OpenPullRequests[] {
  const each = due.map((publication) => {
    const { root } = publication;
    const [draft, edits] = [drafted.find((proposal) => proposal.root === root), form.edits?.[root]];
    const proposal = {
      root,
      title: (edits?.title ?? draft?.title ?? "").trim(),
      body: edits?.body ?? draft?.body ?? "",
      base: edits?.base?.trim() || undefined,
    };
    return { ...pushRequest(publication, form), draft: form.draft, proposals: [proposal] };
  });
  const [first] = each;
  const alone = roots.every((publication) => due.includes(publication) || publication.next === "nothing");
  if (!first || each.length === 1 || !alone || each.some(({ fork }) => fork !== first.fork)) return each;
  return [{ ...first, root: undefined, proposals: each.flatMap(({ proposals }) => proposals) }];
}

export async function openPullRequests(agent: Agent, due: Publication[], roots: Publication[], drafted?: Proposal[]) {
  for (const request of openRequests(due, roots, publishForm(agent.id), drafted))
    await showPublications(agent.id, api().openPullRequests(agent.id, request));
  clearPublishForm(
    agent,
    due.map(({ root }) => root),
  );
}

export async function pushRoot(agent: Agent, publication: Publication): Promise<void> {
  await showPublications(agent.id, api().push(agent.id, pushRequest(publication, publishForm(agent.id))));
  clearPublishForm(agent);
}
