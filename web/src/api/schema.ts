// The API's types. `npm run types` generates them from docs/openapi.yaml; a build needs none of them.
import type { components, paths } from "../../generated/openapi";

export type Schemas = components["schemas"];

export type Refusal = components["responses"]["Error"]["content"]["application/json"];

type Json<Holder> = Holder extends { content: { "application/json": infer Body } } ? Body : never;

/** What a route answers when it succeeds. */
export type Answer<Path extends keyof paths, Method extends "get" | "post" = "get"> = paths[Path][Method] extends {
  responses: { 200: infer Success };
}
  ? Json<Success>
  : never;

/** What a route takes in a POST. */
export type Posted<Path extends keyof paths> = paths[Path]["post"] extends { requestBody?: infer Body }
  ? Json<Body>
  : never;
