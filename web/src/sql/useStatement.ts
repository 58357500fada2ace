import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { get, post, type Problem, refresh } from "../api/client";
import type { Posted, Schemas } from "../api/schema";
import type { Result } from "../api/sql";
import { t } from "./words";

const STATEMENTS = "/api/2.0/sql/statements";

type Chunk = Schemas["Chunk"];
type Statement = Schemas["Statement"];

/** A cancelled statement has neither a result nor a problem. */
export interface Outcome {
  result?: Result;
  problem?: Problem;
  ms: number;
}

async function resultOf({ manifest, result }: Statement): Promise<Result | undefined> {
  if (!manifest) return undefined;
  const chunks = [result];
  for (let link; (link = chunks.at(-1)?.next_chunk_internal_link);) chunks.push(await get<Chunk>(link));
  return {
    columns: manifest.schema.columns.map(({ name, type_text }) => ({ name, type: type_text })),
    rows: chunks.flatMap((chunk) => chunk?.data_array ?? []),
    truncated: manifest.truncated,
  };
}

export function useStatement() {
  const started = useRef<Promise<Statement>>(null);
  const execution = useMutation({
    mutationFn: async (request: () => Promise<Posted<"/2.0/sql/statements">>): Promise<Outcome> => {
      const start = performance.now();
      const limits = { row_limit: 100_000, byte_limit: 20_000_000 };
      started.current = request().then((body) => post(STATEMENTS, { ...body, ...limits, wait_timeout: "0s" }));
      let statement = await started.current;
      while (["PENDING", "RUNNING"].includes(statement.status.state))
        statement = await get(`${STATEMENTS}/${statement.statement_id}`, { wait_ms: 10_000 });
      if (statement.status.state === "CLOSED") throw new Error(t.forgotten);
      const ms = performance.now() - start;
      return { result: await resultOf(statement), problem: statement.status.error?.problems[0], ms };
    },
    onSettled: () => void refresh("catalog"),
  });
  const cancellation = useMutation({
    mutationFn: async () => post(`${STATEMENTS}/${(await started.current)?.statement_id ?? ""}/cancel`),
  });
  return { execution, cancel: () => cancellation.mutate() };
}
