import type { CommitChoice, FileChoice, Range } from "@sdk";
import { fileChoices, partOf, ticked, withFiles, type Choice, type Listed } from "./choice";

export interface Uncommitted {
  ranges: Range[];
  files: Listed[];
  /** What the daemon commits unless told otherwise. In a main checkout, that leaves out the user's earlier edits. */
  usual: Listed[];
}

export interface CommitPlan {
  choice: Choice;
  chosen: FileChoice[];
  /** Exactly the usual files are chosen. */
  isUsual: boolean;
  /** With its ranges, the daemon refuses whatever has changed since it was listed. */
  request: CommitChoice;
  /** The same for as long as the chosen changes are. */
  digest: string;
}

export function planCommit({ ranges, files, usual }: Uncommitted, wanted: Choice | undefined): CommitPlan {
  const choice = wanted ?? withFiles(new Map(), usual, true);
  const chosen = fileChoices(choice, files);
  const isUsual = chosen.length === usual.length && ticked(choice, usual) === true;
  const versions = files.flatMap((file) => {
    const part = partOf(choice, file);
    return part ? [[file.id, file.change.oldBlob, file.change.newBlob, file.change.newMode, part]] : [];
  });
  const request = isUsual ? { ranges } : { ranges, files: chosen };
  return { choice, chosen, isUsual, request, digest: hash(JSON.stringify(versions)) };
}

/** FNV-1a, which keeps the digest of thousands of files small enough to store. */
function hash(text: string): string {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return `${text.length}-${sum >>> 0}`;
}
