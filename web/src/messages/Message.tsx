import type { Problem } from "../api/client";
import "./messages.css";
import { originalOf, translate, translateProblem } from "./translate";
import { t } from "./words";

/** The server's own words, to search for or to quote, if they are not those that are shown. */
export function Original({ text, shown }: { text: string; shown: string }) {
  if (text === shown) return null;
  return (
    <details className="original">
      <summary>{t.original}</summary>
      <span lang="en">{text}</span>
    </details>
  );
}

export function Translated({ text, shown }: { text: string; shown: string }) {
  return (
    <>
      <span>{shown}</span>
      <Original text={text} shown={shown} />
    </>
  );
}

/** A sentence of the server's, in the reader's language. */
export function Message({ text, code }: { text: string; code?: string }) {
  return <Translated text={text} shown={translate(text, code)} />;
}

export function ProblemMessage({ problem }: { problem: Pick<Problem, "code" | "message" | "hint"> }) {
  return <Translated text={originalOf(problem)} shown={translateProblem(problem)} />;
}
