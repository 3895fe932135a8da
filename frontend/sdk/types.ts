import type { components } from "./schema";

type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type AgentState = Schemas["AgentState"];
export type ApplyResult = Schemas["ApplyResult"];
export type ChangeSummary = Schemas["ChangeSummary"];
export type Changes = Schemas["Changes"];
export type Checkout = Schemas["Checkout"];
export type CommitResult = Schemas["CommitResult"];
export type Daemon = Schemas["Daemon"];
export type Edit = Schemas["Edit"];
export type FileChange = Schemas["FileChange"];
export type Finding = Schemas["Finding"];
export type Harness = Schemas["Harness"];
export type Item = Schemas["Item"];
export type ItemList = Schemas["ItemList"];
export type Operation = Schemas["Operation"];
export type PlanEntry = Schemas["PlanEntry"];
export type Range = Schemas["Range"];
export type Result = Schemas["Result"];
export type Settings = Schemas["Settings"];
export type Skipped = Schemas["Skipped"];
export type StartAgent = Schemas["StartAgent"];
export type Tool = Schemas["Tool"];
export type UpdateAgent = Schemas["UpdateAgent"];
export type Workspace = Schemas["Workspace"];
export type ErrorBody = Schemas["Error"];
export type DaemonEvent = Schemas["Event"];

export type Status = Agent["status"];
export type Permissions = Agent["permissions"];
export type CheckoutKind = Checkout["kind"];
export type Scope = "all" | "turn" | "uncommitted";
