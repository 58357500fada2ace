import { python } from "@codemirror/lang-python";
import { ArrowDown, ArrowUp, Plus, Trash2 } from "lucide-react";
import type { CellOutput } from "../api/runs";
import type { Cell } from "../api/workspace";
import { CodeEditor } from "../code/CodeEditor";
import { useSqlLanguage } from "../code/sql";
import { Button } from "../ui/Button";
import { Outputs } from "../ui/Outputs";
import { t } from "./words";

const pythonLanguage = python();
const noLanguage = [] as const;
const blank: Cell = { title: "", text: "" };
const magic = /^\s*%(python|py|sql|md|run|pip|sh|fs|scala|r)\b/;

interface Props {
  cells: Cell[];
  language: string;
  ran: CellOutput[];
  onChange?: (cells: Cell[]) => void;
  onRun: () => void;
}

// Output goes under the cell that has the code which gave it, so an edited cell shows none.
function outputsOf(cells: Cell[], ran: CellOutput[]) {
  const unclaimed = [...ran];
  return cells.map(({ text }) => {
    const code = text.replace(magic, "").trim();
    const at = unclaimed.findIndex((output) => output.source.trim() === code);
    return at < 0 ? undefined : unclaimed.splice(at, 1)[0];
  });
}

export function CellList({ cells: given, language, ran, onChange, onRun }: Props) {
  const sqlLanguage = useSqlLanguage();
  const cells = given.length > 0 ? given : [blank];
  const outputs = outputsOf(cells, ran);
  const languageOf = (cell: Cell) => {
    const name = magic.exec(cell.text)?.[1] ?? language.toLowerCase();
    return name === "sql" ? sqlLanguage : name.startsWith("py") ? pythonLanguage : noLanguage;
  };
  return (
    <>
      {cells.map((cell, at) => {
        const output = outputs[at];
        const moveTo = (place: number) => onChange?.(cells.toSpliced(at, 1).toSpliced(place, 0, cell));
        const remove = () => {
          if (cell.text.trim() === "" || confirm(t.sureDeleteCell)) onChange?.(cells.toSpliced(at, 1));
        };
        return (
          <section key={at} className="card cell" aria-label={t.cell(at + 1)}>
            <fieldset className="row cell-head" disabled={!onChange}>
              <span className="muted">{t.cell(at + 1)}</span>
              <input
                className="grow"
                aria-label={t.cellTitle}
                placeholder={t.cellTitle}
                value={cell.title}
                onChange={(event) => onChange?.(cells.with(at, { ...cell, title: event.target.value }))}
              />
              <Button look="quiet" icon={ArrowUp} label={t.up} disabled={at === 0} onClick={() => moveTo(at - 1)} />
              <Button
                look="quiet"
                icon={ArrowDown}
                label={t.down}
                disabled={at === cells.length - 1}
                onClick={() => moveTo(at + 1)}
              />
              <Button look="quiet" icon={Trash2} label={t.deleteCell} onClick={remove} />
            </fieldset>
            <CodeEditor
              label={t.cell(at + 1)}
              value={cell.text}
              language={languageOf(cell)}
              onChange={onChange && ((text) => onChange(cells.with(at, { ...cell, text })))}
              onRun={onRun}
            />
            {output && <Outputs cell={output} />}
          </section>
        );
      })}
      {onChange && (
        <div className="row">
          <Button icon={Plus} onClick={() => onChange([...cells, blank])}>
            {t.addCell}
          </Button>
          <span className="muted">{t.magicHelp}</span>
        </div>
      )}
    </>
  );
}
