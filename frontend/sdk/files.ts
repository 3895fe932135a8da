import { body, byId, type Http, type Schemas } from "./http";
import type { operations } from "./schema";
import type { FileRef } from "./types";

export type FileRoot = Schemas["FileRoot"];
export type Folder = Schemas["Folder"];
export type FolderEntry = Schemas["FolderEntry"];
export type FileName = Schemas["FileName"];
export type FileMatch = Schemas["FileMatch"];
export type FileMatches = Schemas["FileMatches"];
export type LineMatch = Schemas["LineMatch"];
export type TextRange = Schemas["TextRange"];
export type ReadFile = Schemas["File"];
export type FormerFile = Schemas["FormerFile"];
export type SaveFile = Schemas["SaveFile"];
export type Ide = Schemas["IDE"];
export type OpenInIde = Schemas["OpenInIDE"];
export type FileSearch = operations["searchFiles"]["parameters"]["query"];
export type FileNameQuery = NonNullable<operations["findFiles"]["parameters"]["query"]>;

export function fileCalls({ GET, POST }: Http) {
  const at = (id: string, { root, path }: FileRef) => ({ params: { path: { id }, query: { root, path } } });
  return {
    findFiles: (id: string, query: FileNameQuery, signal?: AbortSignal) =>
      body(GET("/v1/agents/{id}/files/names", { params: { path: { id }, query }, signal })),
    findWorkspaceFiles: (id: string, query: FileNameQuery, signal?: AbortSignal) =>
      body(GET("/v1/workspaces/{id}/files/names", { params: { path: { id }, query }, signal })),
    /** Aborting the signal ends the search. */
    searchFiles: (id: string, query: FileSearch, signal?: AbortSignal) =>
      body(GET("/v1/agents/{id}/files/search", { params: { path: { id }, query }, signal })),
    fileRoots: (id: string) => body(GET("/v1/agents/{id}/files/roots", byId(id))),
    folder: (id: string, folder: FileRef) => body(GET("/v1/agents/{id}/files/folder", at(id, folder))),
    readFile: (id: string, file: FileRef) => body(GET("/v1/agents/{id}/files/content", at(id, file))),
    fileBytes: (id: string, file: FileRef) =>
      body(GET("/v1/agents/{id}/files/bytes", { ...at(id, file), parseAs: "blob" })),
    saveFile: (id: string, file: SaveFile) => body(POST("/v1/agents/{id}/files/content", { ...byId(id), body: file })),
    renameFile: (id: string, request: Schemas["RenameFile"]) =>
      body(POST("/v1/agents/{id}/files/rename", { ...byId(id), body: request })),
    deleteFile: (id: string, { root, path }: FileRef) =>
      body(POST("/v1/agents/{id}/files/delete", { ...byId(id), body: { root, path } })),
    ides: () => body(GET("/v1/ides")),
    openInIde: (id: string, request: OpenInIde) => body(POST("/v1/agents/{id}/ide", { ...byId(id), body: request })),
  };
}
