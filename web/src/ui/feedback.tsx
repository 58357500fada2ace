import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, Lock, type LucideIcon, SearchX, TriangleAlert, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, hasStatus, isUnreachable } from "../api/client";
import { Original, Translated } from "../messages/Message";
import { originalOf, translateProblem } from "../messages/translate";
import { Button } from "./Button";
import { common, defineWords } from "./words";

const t = defineWords({
  loading: ["Loading", "読み込み中"],
  failed: ["This could not be loaded", "読み込めませんでした"],
  missing: ["Not found", "見つかりません"],
  denied: ["You do not have access", "アクセス権がありません"],
  unreachable: ["The server is not answering.", "サーバーが応答していません。"],
  again: ["Try again", "再試行"],
});

// The error's own text, and what the reader is shown of it.
function wordingOf(error: Error): { text: string; shown: string } {
  if (isUnreachable(error)) return { text: t.unreachable, shown: t.unreachable };
  const problems = error instanceof ApiError ? error.problems.filter(({ severity }) => severity === "error") : [];
  const isKnown = problems.some((problem) => translateProblem(problem) !== originalOf(problem));
  return { text: error.message, shown: isKnown ? problems.map(translateProblem).join("\n") : error.message };
}

export function Empty(props: { icon: LucideIcon; title: string; help?: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <props.icon aria-hidden />
      <p className="empty-title">{props.title}</p>
      {props.help && <p className="muted">{props.help}</p>}
      {props.children && <div className="row">{props.children}</div>}
    </div>
  );
}

export function NoMatch() {
  return <Empty icon={SearchX} title={common.noMatch} help={common.noMatchHelp} />;
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label={t.loading}>
      <span />
      <span />
      <span />
    </div>
  );
}

export function Notice({ tone, children }: { tone: "bad" | "warn" | "idle"; children: ReactNode }) {
  const Icon = { bad: CircleAlert, warn: TriangleAlert, idle: Info }[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div>{children}</div>
    </div>
  );
}

/** Why an action did not work, if it did not. */
export function Failure({ error }: { error: Error | null }) {
  return (
    error && (
      <Notice tone="bad">
        <Translated {...wordingOf(error)} />
      </Notice>
    )
  );
}

/** A query's loading and error states. What was loaded stays in view while the server is away. */
export function Loaded<Data>(props: { query: UseQueryResult<Data>; children: (data: Data) => ReactNode }) {
  const { data, error, refetch } = props.query;
  if (data !== undefined && !hasStatus(error, 403, 404)) return props.children(data);
  if (!error) return <Loading />;
  const wording = wordingOf(error);
  const isDenied = hasStatus(error, 403);
  return (
    <div role="alert">
      <Empty
        icon={isUnreachable(error) ? Unplug : isDenied ? Lock : CircleAlert}
        title={hasStatus(error, 404) ? t.missing : isDenied ? t.denied : t.failed}
        help={wording.shown}
      >
        <Button onClick={() => void refetch()}>{t.again}</Button>
        <Original {...wording} />
      </Empty>
    </div>
  );
}
