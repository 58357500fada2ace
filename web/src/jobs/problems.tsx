import { CircleAlert, TriangleAlert } from "lucide-react";
import { createContext, use } from "react";
import type { Problem } from "../api/client";
import { t } from "./words";

/** The draft's problems. Each one's `file` is the path of its field, such as tasks[1].sql_task. */
export const ProblemsContext = createContext<Problem[]>([]);

export function isWithin({ file }: Problem, path: string): boolean {
  return file !== null && file.startsWith(path) && /^($|[.[])/.test(file.slice(path.length));
}

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

function ProblemLine({ problem, showsPlace }: { problem: Problem; showsPlace?: boolean }) {
  const Icon = isError(problem) ? CircleAlert : TriangleAlert;
  return (
    <p className={`problem ${isError(problem) ? "bad" : "warn"}`}>
      <Icon aria-hidden />
      <span>
        {showsPlace && problem.file && <code>{problem.file} </code>}
        {problem.message}
        {problem.hint && `; ${problem.hint}`}
      </span>
    </p>
  );
}

/** With `exact`, not those of the settings inside it, which have fields of their own. */
export function ProblemsAt({ path, exact }: { path: string; exact?: boolean }) {
  return use(ProblemsContext)
    .filter((problem) => (exact ? problem.file === path : isWithin(problem, path)))
    .map((problem, at) => <ProblemLine key={at} problem={problem} />);
}

/** All of them, since some lie in code or in settings that have no field. */
export function ProblemList() {
  const problems = use(ProblemsContext);
  if (problems.length === 0) return null;
  return (
    <details className="problem-list">
      <summary>{(problems.some(isError) ? t.problems : t.notes)(problems.length)}</summary>
      {problems.map((problem, at) => (
        <ProblemLine key={at} problem={problem} showsPlace />
      ))}
    </details>
  );
}
