import { body, byId, text, type Http, type Schemas } from "./http";
import type { FileChange, Range, Scope } from "./types";

export type AddComment = Schemas["AddComment"];
export type BaseCommit = Schemas["BaseCommit"];
export type Comment = Schemas["Comment"];
export type DiffSide = Comment["side"];
export type FileChoice = Schemas["FileChoice"];
export type Hunk = Schemas["Hunk"];
export type Revert = Schemas["Revert"];
export type Review = Schemas["Review"];
export type RootUpdate = Schemas["RootUpdate"];
export type SendComments = Schemas["SendComments"];
export type SentComments = Schemas["SentComments"];
export type TurnPrompt = Schemas["TurnPrompt"];
export type UpdatePreview = Schemas["UpdatePreview"];
export type UpdateResult = Schemas["UpdateResult"];
export type ViewedFile = Schemas["ViewedFile"];
/** The files or hunks to commit, and the ranges that they were chosen from. */
export type CommitChoice = Schemas["DraftCommit"];

type Named = Pick<FileChange, "path" | "oldPath">;

function sideOf({ root, from, to }: Range, { path, oldPath }: Named, side: DiffSide) {
  return side === "old" ? { root, tree: from, path: oldPath ?? path } : { root, tree: to, path };
}

export function reviewCalls({ GET, POST, PATCH, DELETE }: Http) {
  return {
    /** With ignoreWhitespace, the answer's ranges carry it on to every call that takes them. */
    changes: (id: string, scope: Scope, turn?: number, ignoreWhitespace?: boolean) =>
      body(GET("/v1/agents/{id}/changes", { params: { path: { id }, query: { scope, turn, ignoreWhitespace } } })),
    turnPrompts: (id: string) => body(GET("/v1/agents/{id}/turn-prompts", byId(id))),
    /** A patch to show: lines that are not UTF-8 are read as Windows-1252. */
    patch: (id: string, range: Range, path?: string[]) =>
      text(
        GET("/v1/agents/{id}/patch", {
          params: { path: { id }, query: { ...range, path, decode: true } },
          parseAs: "text",
        }),
      ),
    /** One side of a file, decoded as the patch is. Past 20 MiB it throws too_large. */
    sideText: (id: string, range: Range, file: Named, side: DiffSide) =>
      text(
        GET("/v1/agents/{id}/content", {
          params: { path: { id }, query: { ...sideOf(range, file, side), decode: true } },
          parseAs: "text",
        }),
      ),
    /** The same as bytes, always typed application/octet-stream. */
    sideBytes: (id: string, range: Range, file: Named, side: DiffSide) =>
      body(
        GET("/v1/agents/{id}/content", { params: { path: { id }, query: sideOf(range, file, side) }, parseAs: "blob" }),
      ),

    /** The comments, placed in these ranges, and the viewed marks. The event review.updated says when to ask again. */
    review: (id: string, ranges: Range[] = []) => {
      const each = (field: "root" | "from" | "to") => ranges.map((range) => range[field]);
      const query = { root: each("root"), from: each("from"), to: each("to") };
      return body(GET("/v1/agents/{id}/review", { params: { path: { id }, query } }));
    },
    /** Takes files as the changes list them. */
    markViewed: async (id: string, files: ViewedFile[], viewed: boolean) => {
      const versions = files.map(({ root, path, oldBlob, newBlob, newMode }) => ({
        root,
        path,
        oldBlob,
        newBlob,
        newMode,
      }));
      await POST("/v1/agents/{id}/viewed", { ...byId(id), body: { files: versions, viewed } });
    },
    addComment: (id: string, comment: AddComment) =>
      body(POST("/v1/agents/{id}/comments", { ...byId(id), body: comment })),
    updateComment: async (id: string, comment: string, text: string) => {
      await PATCH("/v1/agents/{id}/comments/{comment}", { params: { path: { id, comment } }, body: { text } });
    },
    removeComment: async (id: string, comment: string) => {
      await DELETE("/v1/agents/{id}/comments/{comment}", { params: { path: { id, comment } } });
    },
    sendComments: (id: string, send: SendComments = {}) =>
      body(POST("/v1/agents/{id}/comments/send", { ...byId(id), body: send })),

    /** Throws changed_meanwhile if the lines are no longer as the ranges have them. */
    revert: (id: string, revert: Revert) => body(POST("/v1/agents/{id}/revert", { ...byId(id), body: revert })),
    /** Aborting the signal cancels the commit and ends its hooks. */
    commit: (id: string, message: string, signal?: AbortSignal, choice: CommitChoice = {}) =>
      body(POST("/v1/agents/{id}/commit", { ...byId(id), body: { message, ...choice }, signal })),
    /** Aborting the signal ends the question to the agent. */
    draftCommit: (id: string, choice: CommitChoice = {}, signal?: AbortSignal) =>
      body(POST("/v1/agents/{id}/commit-message", { ...byId(id), body: choice, signal })),

    previewUpdate: (id: string) => body(GET("/v1/agents/{id}/update", byId(id))),
    /** Throws conflict, with the paths, unless resolve hands them to the agent. */
    updateFromBase: (id: string, resolve = false) =>
      body(POST("/v1/agents/{id}/update", { ...byId(id), body: { resolve } })),
  };
}
