import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { repositoryTop, scriptedAgentProgram, spinneyProgram } from "./programs";

export default function setUp(): void {
  if (!existsSync(spinneyProgram)) throw new Error(`${spinneyProgram} is missing. Run "make cli" first.`);
  execFileSync("go", ["build", "-buildvcs=false", "-o", scriptedAgentProgram, "./internal/testkit/scriptedagent/cmd"], {
    cwd: repositoryTop,
    stdio: "inherit",
  });
}
