import { api } from "@/state/connection";
import { asApiError, type FileRef, type FileRoot } from "@sdk";
import { isAbsolute, locate } from "./paths";

/** The file that an agent means by a path: the one that is there, or else the only one whose path ends so. */
export async function findMentioned(agentId: string, path: string, roots: FileRoot[]): Promise<FileRef | undefined> {
  const direct = locate(path, roots);
  if (isAbsolute(path)) {
    if (!direct) throw new Error(`${path} is outside this agent's roots.`);
    return direct;
  }
  if (direct && (await exists(agentId, direct))) return direct;
  const { files } = await api().findFiles(agentId, { query: path });
  const ending = `/${path.replace(/^\.\//, "")}`;
  const alike = files.filter((file) => [file.label, file.path].some((each) => `/${each}`.endsWith(ending)));
  return alike.length === 1 ? alike[0] : undefined;
}

async function exists(agentId: string, file: FileRef): Promise<boolean> {
  try {
    await api().readFile(agentId, file);
    return true;
  } catch (thrown) {
    return asApiError(thrown).code !== "not_found";
  }
}
