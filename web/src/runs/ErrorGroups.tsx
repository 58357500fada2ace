import { useState } from "react";
import { Link } from "wouter";
import { type Run, taskRoute } from "../api/runs";
import type { Answer } from "../api/schema";
import { Button } from "../ui/Button";
import { ErrorText } from "../ui/ErrorText";
import { formatNumber } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { useRunPart } from "./useRun";
import { t } from "./words";

const SHOWN_AT_FIRST = 3;

type Groups = Answer<"/runs/{run_id}/tasks/{task_key}/errors">;

/** Pressing a group narrows the table to its rows. */
export function ErrorGroups({
  run,
  taskKey,
  linkTo,
}: {
  run: Run;
  taskKey: string;
  linkTo: (index: number) => string;
}) {
  const [given, change] = useAddress();
  const [showsAll, setShowsAll] = useState(false);
  const groups = useRunPart<Groups>(run, taskRoute(run.run_id, taskKey, "errors?limit=50"), 1500).data?.errors ?? [];
  const shown = groups.filter(({ kind }, at) => showsAll || at < SHOWN_AT_FIRST || kind === given("error"));
  return (
    <ul className="error-groups" aria-label={t.errors}>
      {shown.map(({ kind, error, count, first_index }) => {
        const isChosen = given("error") === kind;
        return (
          <li key={kind}>
            <button
              type="button"
              aria-pressed={isChosen}
              title={error}
              onClick={() => change({ error: isChosen ? "" : kind, search: "", state: "", view: "", page: "" })}
            >
              <strong>{formatNumber(count)} ×</strong>
              <ErrorText brief error={error} />
            </button>
            <Link href={linkTo(first_index)}>#{first_index}</Link>
          </li>
        );
      })}
      {groups.length > shown.length && (
        <li>
          <Button look="quiet" onClick={() => setShowsAll(true)}>
            {t.allErrors(groups.length)}
          </Button>
        </li>
      )}
    </ul>
  );
}
