import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ApiError, OWN, post, type Problem } from "../api/client";
import type { Settings } from "../api/jobs";
import type { Answer } from "../api/schema";
import { useSavedQueries } from "../api/sql";
import { useSettled } from "../ui/hooks";
import { placed } from "./placing";
import { t } from "./words";

/** The server takes a blank name, but no list could then link to the job. */
export function nameProblems({ name }: Settings): Problem[] {
  if (name.trim() !== "") return [];
  const unplaced = { line: null, column: null, excerpt: null, hint: null };
  return [{ severity: "error", code: "NO_NAME", message: t.needsName, file: "name", ...unplaced }];
}

/** Gives a function that places problems of these settings, or those that an error brings, at their fields. */
export function usePlacing(settings: Settings) {
  const queries = useSavedQueries().data ?? [];
  return (found: Problem[] | Error | null) => {
    const problems = found instanceof ApiError ? found.problems : Array.isArray(found) ? found : [];
    return problems.map((problem) => placed(problem, settings, queries));
  };
}

/** What is wrong with the settings, once the typing pauses. */
export function useProblems(jobId: number | undefined, settings: Settings, enabled: boolean): Problem[] {
  const place = usePlacing(settings);
  const request = { edit_of: jobId, settings: useSettled(settings, 400) };
  const check = useQuery({
    queryKey: ["validate", request],
    queryFn: () => post<Answer<"/validate", "post">>(`${OWN}/validate`, request),
    enabled,
    placeholderData: keepPreviousData,
  });
  const found = check.data?.problems.filter((problem) => problem.code !== "NO_TASKS") ?? [];
  return enabled ? place([...nameProblems(settings), ...found]) : [];
}
