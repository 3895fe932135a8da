import type { Forge } from "@sdk";

export const kindLabels: Record<Forge["kind"], string> = { github: "GitHub", gitea: "Gitea or Forgejo" };

export function isStored({ token }: Forge): boolean {
  return token === "keyring" || token === "file";
}

export function describeToken({ token, tokenEnv }: Forge): string {
  const places = {
    environment: `Token from ${tokenEnv ?? "the daemon’s environment"}`,
    gh: "Token from gh",
    keyring: "Token in your system’s keyring",
    file: "Token in a file that only you can read",
  };
  if (token) return places[token];
  return tokenEnv ? `No token, since the daemon has no ${tokenEnv}` : "No token";
}

export function standingOf({ token, user, error }: Forge): { label: string; colour: string } {
  if (!token) return { label: "Not signed in", colour: "text-faint" };
  if (error) return { label: "Failed its check", colour: "text-failed" };
  return user ? { label: `Signed in as ${user}`, colour: "text-done" } : { label: "Not checked", colour: "text-faint" };
}

/** The scopes that a token needs, and the page that makes one. */
export function tokenAdvice(kind: Forge["kind"], url: string): { scopes: string[]; page: string } {
  return kind === "github"
    ? { scopes: ["repo", "workflow"], page: `${url}/settings/tokens/new?scopes=repo,workflow&description=Spinney` }
    : {
        scopes: ["write:repository", "write:issue", "read:user", "read:organization"],
        page: `${url}/user/settings/applications`,
      };
}
