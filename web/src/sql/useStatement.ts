import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { OWN, post, type Problem, refresh } from "../api/client";
import type { Answer } from "../api/schema";
import type { Result } from "../api/sql";
import {
  awaitEnd,
  cancelStatement,
  outcomeOf,
  startStatement,
  type Statement,
  type StatementRequest,
} from "../api/statements";
import type { Excerpt } from "../code/CodeEditor";
import { t } from "./words";

export interface Order {
  code: Excerpt;
  place: Pick<StatementRequest, "warehouse_id" | "catalog" | "schema">;
  values: Map<string, string>;
  /** What a marker with a blank input stands for. Until the user has said, nothing runs. */
  blank?: "" | null;
}

/** A cancelled statement has none of these. */
export interface Outcome {
  result?: Result;
  problem?: Problem;
  /** The markers whose blank inputs kept it from running. */
  blanks?: string[];
  ms?: number;
}

export async function findMarkers(text: string): Promise<string[]> {
  return (await post<Answer<"/sql/markers", "post">>(`${OWN}/sql/markers`, { text })).names;
}

/** Gives the markers that lack a value, if that keeps it from starting. */
async function start({ code, place, values, blank }: Order): Promise<Statement | string[]> {
  const markers = await findMarkers(code.text);
  const blanks = markers.filter((name) => !values.get(name));
  if (blanks.length > 0 && blank === undefined) return blanks;
  return startStatement({
    ...place,
    // A selection is padded to where it stands, so that an error's place is one in the editor.
    statement: "\n".repeat(code.line - 1) + " ".repeat(code.column - 1) + code.text,
    parameters: markers.map((name) => ({ name, value: (values.get(name) || blank) ?? undefined })),
  });
}

export function useStatement() {
  const started = useRef<ReturnType<typeof start>>(null);
  const execution = useMutation({
    mutationFn: async (starting: { order: Order; answer: ReturnType<typeof start> }): Promise<Outcome> => {
      const startTime = performance.now();
      const answer = await starting.answer;
      if (Array.isArray(answer)) return { blanks: answer };
      const statement = await awaitEnd(answer);
      if (statement.status.state === "CLOSED") throw new Error(t.forgotten);
      const ms = performance.now() - startTime;
      return { ...(await outcomeOf(statement)), ms };
    },
    onSettled: () => {
      started.current = null;
      void refresh("catalog");
    },
  });
  const cancellation = useMutation({
    mutationFn: async () => {
      const answer = await started.current;
      if (answer && !Array.isArray(answer)) await cancelStatement(answer);
    },
  });
  return {
    outcome: execution.data,
    order: execution.variables?.order,
    error: execution.error,
    isRunning: execution.isPending,
    run: (order: Order) => {
      if (started.current || order.code.text.trim() === "") return;
      started.current = start(order);
      execution.mutate({ order, answer: started.current });
    },
    cancel: () => cancellation.mutate(),
  };
}
