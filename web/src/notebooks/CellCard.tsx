import { python } from "@codemirror/lang-python";
import type { Extension } from "@codemirror/state";
import { Check, Pencil, Play } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { CodeEditor, type Excerpt, whole } from "../code/CodeEditor";
import { Button } from "../ui/Button";
import { Outputs } from "../ui/Outputs";
import { State } from "../ui/State";
import { isActive } from "./CellSession";
import { codeOf } from "./cellText";
import type { Outcome } from "./outcomes";
import type { KeyedCell } from "./useCells";
import { t } from "./words";

const Markdown = lazy(() => import("./Markdown"));
const pythonLanguage = python();
const noLanguage = [] as const;

interface Props {
  cell: KeyedCell;
  number: number;
  language: string;
  sqlLanguage: Extension;
  outcome: Outcome;
  onChange?: (cell: KeyedCell) => void;
  onRun?: (code: Excerpt) => void;
  /** The buttons that move and delete it. */
  children?: ReactNode;
}

function focusEditor(card: Element) {
  card.querySelector<HTMLElement>("[role=textbox]")?.focus();
}

function focusNextEditor(card: Element | null) {
  let next = card?.nextElementSibling;
  while (next && !next.querySelector("[role=textbox]")?.checkVisibility()) next = next.nextElementSibling;
  if (next) focusEditor(next);
}

function Remarks({ outcome: { run } }: { outcome: Outcome }) {
  const { result = null, truncated, warnings = [] } = run?.progress ?? {};
  const remarks = [
    ...(run?.order.isSelection ? [t.ranSelection] : []),
    ...(result === null ? [] : [`${t.exitValue}: ${result}`]),
    ...(truncated ? [t.outputCut] : []),
    ...(run?.progress?.cell.error?.includes("[WORKER_DIED]") ? [t.pythonDied] : []),
    ...warnings,
  ];
  return remarks.map((remark, at) => (
    <p key={at} className="cell-remark muted">
      {remark}
    </p>
  ));
}

export function CellCard({ cell, number, language, sqlLanguage, outcome, onChange, onRun, children }: Props) {
  const card = useRef<HTMLElement>(null);
  const [isEditing, setEditing] = useState(false);
  const isMarkdown = language === "md";
  const { run, output, fault } = outcome;
  // The editor then scrolls to the line at fault, if that is known and still out of view.
  const hasFailed = Boolean(output?.error);
  useEffect(() => {
    if (hasFailed) card.current?.querySelector(".raised")?.scrollIntoView({ block: "nearest" });
  }, [hasFailed]);
  const startEditing = () => {
    flushSync(() => setEditing(true));
    if (card.current) focusEditor(card.current);
  };
  const runOrRender = (code: Excerpt) => (isMarkdown ? setEditing(false) : onRun?.(code));
  const type = (text: string) => {
    setEditing(true); // A cell stays open when typing turns it into Markdown.
    onChange?.({ ...cell, text });
  };
  return (
    <section ref={card} className="card cell" aria-label={t.cell(number)}>
      <div className="row cell-head">
        <span className="muted">{t.cell(number)}</span>
        {onChange ? (
          <input
            className="grow"
            aria-label={t.cellTitle}
            placeholder={t.cellTitle}
            value={cell.title}
            onChange={(event) => onChange({ ...cell, title: event.target.value })}
          />
        ) : (
          <strong className="grow clip">{cell.title}</strong>
        )}
        <div className="row push">
          {run && <State state={run.state} />}
          {isMarkdown && onChange && (
            <Button
              look="quiet"
              icon={isEditing ? Check : Pencil}
              label={isEditing ? t.render : t.editText}
              onClick={isEditing ? () => setEditing(false) : startEditing}
            />
          )}
          {!isMarkdown && onRun && (
            <Button
              look="quiet"
              icon={Play}
              label={t.runCell}
              busy={isActive(run)}
              onClick={({ detail }) => {
                if (detail <= 1) onRun(whole(cell.text));
              }}
            />
          )}
          {children}
        </div>
      </div>
      <div hidden={isMarkdown && !isEditing}>
        <CodeEditor
          label={t.cell(number)}
          value={cell.text}
          language={language === "sql" ? sqlLanguage : language === "python" ? pythonLanguage : noLanguage}
          problem={fault}
          onChange={onChange && type}
          onRun={runOrRender}
          onStep={(code) => {
            runOrRender(code);
            focusNextEditor(card.current);
          }}
        />
      </div>
      {isMarkdown && (
        <div className="markdown" onDoubleClick={onChange && startEditing}>
          <Suspense>
            <Markdown text={codeOf(cell.text)} />
          </Suspense>
        </div>
      )}
      {fault?.line && <p className="cell-remark fault">{t.errorAt(number, fault.line)}</p>}
      {output && !isMarkdown && <Outputs cell={output} />}
      <Remarks outcome={outcome} />
    </section>
  );
}
