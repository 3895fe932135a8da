import { body, byId, type Http, type Schemas } from "./http";

export type Plan = Schemas["Plan"];
export type PlanSpec = Schemas["PlanSpec"];
export type PlanSummary = Schemas["PlanSummary"];
export type PlanProblem = Schemas["PlanProblem"];
export type SavePlan = Schemas["SavePlan"];
export type Step = Schemas["Step"];
export type StepSpec = Schemas["StepSpec"];
export type AnswerStep = Schemas["AnswerStep"];
export type StartMultitask = Schemas["StartMultitask"];
export type Multitask = Schemas["Multitask"];

export function planCalls({ GET, POST, DELETE }: Http) {
  return {
    startMultitask: (request: StartMultitask, key?: string) =>
      body(POST("/v1/multitask", { body: request, params: { header: { "Idempotency-Key": key } } })),
    multitask: (id: string, request: Multitask, key?: string) =>
      body(
        POST("/v1/agents/{id}/multitask", {
          body: request,
          params: { path: { id }, header: { "Idempotency-Key": key } },
        }),
      ),
    /** By default, every queued message that has no attachments and is not steering. */
    multitaskQueue: (id: string, messages?: string[]) =>
      body(POST("/v1/agents/{id}/multitask/queue", { ...byId(id), body: { messages } })),
    /** It returns once the agent has been asked. The event plan.updated announces the draft. */
    buildInParallel: (id: string, question?: number) =>
      body(POST("/v1/agents/{id}/plan/build", { ...byId(id), body: { question } })),
    plan: (id: string) => body(GET("/v1/agents/{id}/plan", byId(id))),
    validatePlan: (id: string, request: SavePlan) =>
      body(POST("/v1/agents/{id}/plan/validate", { ...byId(id), body: request })),
    /** It fails with changed_meanwhile if the plan is no longer at that revision. */
    savePlan: (id: string, request: SavePlan) => body(POST("/v1/agents/{id}/plan", { ...byId(id), body: request })),
    deletePlan: (id: string) => body(DELETE("/v1/agents/{id}/plan", byId(id))),
    startPlan: (id: string) => body(POST("/v1/agents/{id}/plan/start", byId(id))),
    stopPlan: (id: string) => body(POST("/v1/agents/{id}/plan/stop", byId(id))),
    answerStep: (id: string, step: string, answer: AnswerStep) =>
      body(POST("/v1/agents/{id}/plan/steps/{step}", { params: { path: { id, step } }, body: answer })),
  };
}
