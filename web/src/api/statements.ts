import { get, post, type Problem } from "./client";
import type { Posted, Schemas } from "./schema";
import type { Result } from "./sql";

const STATEMENTS = "/api/2.0/sql/statements";

type Chunk = Schemas["Chunk"];
export type Statement = Schemas["Statement"];
export type StatementRequest = Posted<"/2.0/sql/statements">;

export function quotedName(...parts: string[]): string {
  return parts.map((part) => `\`${part.replaceAll("`", "``")}\``).join(".");
}

export function startStatement(request: StatementRequest): Promise<Statement> {
  return post(STATEMENTS, { ...request, row_limit: 100_000, byte_limit: 20_000_000, wait_timeout: "0s" });
}

export function cancelStatement({ statement_id }: Statement): Promise<unknown> {
  return post(`${STATEMENTS}/${statement_id}/cancel`);
}

export async function awaitEnd(started: Statement): Promise<Statement> {
  let statement = started;
  while (["PENDING", "RUNNING"].includes(statement.status.state))
    statement = await get(`${STATEMENTS}/${statement.statement_id}`, { wait_ms: 10_000 });
  return statement;
}

/** A cancelled statement has neither a result nor a problem. */
export async function outcomeOf({
  manifest,
  result,
  status,
}: Statement): Promise<{ result?: Result; problem?: Problem }> {
  if (!manifest) return { problem: status.error?.problems[0] };
  const chunks = [result];
  for (let link; (link = chunks.at(-1)?.next_chunk_internal_link);) chunks.push(await get<Chunk>(link));
  return {
    result: {
      columns: manifest.schema.columns.map(({ name, type_text }) => ({ name, type: type_text })),
      rows: chunks.flatMap((chunk) => chunk?.data_array ?? []),
      truncated: manifest.truncated,
    },
  };
}
