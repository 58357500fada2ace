import { ArrowDown, ArrowUp, Plus, Trash2, Undo2 } from "lucide-react";
import type { Excerpt } from "../code/CodeEditor";
import { useSqlLanguage } from "../code/sql";
import { Button } from "../ui/Button";
import { CellCard } from "./CellCard";
import { languageOf } from "./cellText";
import type { Outcome } from "./outcomes";
import type { Cells, KeyedCell } from "./useCells";
import { t } from "./words";

interface Props {
  list: Cells;
  language: string;
  outcomes: Outcome[];
  isEditable: boolean;
  onRun?: (cell: KeyedCell, code: Excerpt) => void;
}

export function CellList({ list, language, outcomes, isEditable, onRun }: Props) {
  const { cells, lastStep } = list;
  const sqlLanguage = useSqlLanguage();
  const deletedAt = lastStep?.kind === "delete" && !lastStep.isTypedOver ? lastStep.from : undefined;
  const deleted = (
    <div key="deleted" className="row deleted-cell" role="status">
      <span className="muted">{t.cellDeleted}</span>
      <Button look="quiet" icon={Undo2} onClick={list.undo}>
        {t.undo}
      </Button>
    </div>
  );
  const cards = cells.map((cell, at) => {
    const outcome = outcomes[at] ?? {};
    return (
      <CellCard
        key={cell.key}
        cell={cell}
        number={at + 1}
        language={languageOf(cell.text, language)}
        sqlLanguage={sqlLanguage}
        outcome={outcome}
        onChange={isEditable ? list.edit : undefined}
        onRun={onRun && ((code) => onRun(cell, code))}
      >
        {isEditable && (
          <>
            <Button
              look="quiet"
              icon={ArrowUp}
              label={t.up}
              disabled={at === 0}
              onClick={() => list.move(cell, at - 1)}
            />
            <Button
              look="quiet"
              icon={ArrowDown}
              label={t.down}
              disabled={at === cells.length - 1}
              onClick={() => list.move(cell, at + 1)}
            />
            <Button look="quiet" icon={Trash2} label={t.deleteCell} onClick={() => list.remove(cell)} />
          </>
        )}
      </CellCard>
    );
  });
  return (
    <>
      {deletedAt === undefined ? cards : cards.toSpliced(deletedAt, 0, deleted)}
      {isEditable && (
        <div className="row">
          <Button icon={Plus} onClick={list.add}>
            {t.addCell}
          </Button>
          <span className="muted">{t.magicHelp}</span>
        </div>
      )}
    </>
  );
}
