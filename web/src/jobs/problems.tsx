import { CircleAlert, TriangleAlert } from "lucide-react";
import { createContext, use } from "react";
import { Link } from "wouter";
import type { Problem } from "../api/client";
import { ProblemMessage } from "../messages/Message";
import { Failure, Notice } from "../ui/feedback";
import { describeField } from "./fieldNames";
import { ScopeContext } from "./references";
import { t } from "./words";

/** The draft's problems. Each one's `file` is the path of its field, such as tasks[1].sql_task. */
export const ProblemsContext = createContext<Problem[]>([]);

export function isWithin({ file }: Problem, path: string): boolean {
  return file !== null && file.startsWith(path) && /^($|[.[])/.test(file.slice(path.length));
}

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

function FieldLink({ path }: { path: string | null }) {
  const { jobId, settings } = use(ScopeContext);
  if (path === null) return null;
  const { label, tab } = describeField(path, settings);
  return (
    <Link className="field-link" href={`/jobs/${jobId ?? "new"}/${tab}`}>
      {label}
    </Link>
  );
}

function ProblemLine({ problem, showsField }: { problem: Problem; showsField?: boolean }) {
  const Icon = isError(problem) ? CircleAlert : TriangleAlert;
  return (
    <div className={`problem ${isError(problem) ? "bad" : "warn"}`}>
      <Icon aria-hidden />
      <div>
        {showsField && <FieldLink path={problem.file} />}
        <ProblemMessage problem={problem} />
        {problem.excerpt && <code>{problem.excerpt}</code>}
      </div>
    </div>
  );
}

/** With `exact`, not those of the settings inside it, which have fields of their own. */
export function ProblemsAt({ path, exact }: { path: string; exact?: boolean }) {
  return use(ProblemsContext)
    .filter((problem) => (exact ? problem.file === path : isWithin(problem, path)))
    .map((problem, at) => <ProblemLine key={at} problem={problem} />);
}

/** All of them, since some lie on another tab or in settings that have no field. */
export function ProblemList() {
  const problems = use(ProblemsContext);
  if (problems.length === 0) return null;
  return (
    <details className="problem-list">
      <summary>{(problems.some(isError) ? t.problems : t.notes)(problems.length)}</summary>
      {problems.map((problem, at) => (
        <ProblemLine key={at} problem={problem} showsField />
      ))}
    </details>
  );
}

/** Why the job was not saved, run or previewed. `problems` are the error's, placed at their fields. */
export function JobFailure({ error, problems }: { error: Error; problems: Problem[] }) {
  const errors = problems.filter(isError);
  if (errors.length === 0) return <Failure error={error} />;
  return (
    <Notice tone="bad">
      {errors.map((problem, at) => (
        <div key={at}>
          <FieldLink path={problem.file} />
          <ProblemMessage problem={problem} />
        </div>
      ))}
    </Notice>
  );
}
