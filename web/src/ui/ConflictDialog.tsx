import { useEffect, useRef } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { drafts as t } from "./words";

/** A draft, and either a version that was saved after it began or another tab's draft. */
export interface Conflict {
  kind: "saved" | "tab";
  mine: string;
  theirs: string;
  keepMine: () => void;
  takeTheirs: () => void;
}

/** Marks the lines that the other version lacks. */
function Version({ title, text, other }: { title: string; text: string; other: string }) {
  const block = useRef<HTMLPreElement>(null);
  useEffect(() => {
    const first = block.current?.querySelector("mark");
    if (first) block.current?.scrollTo(0, first.offsetTop - 60);
  }, []);
  const shared = Map.groupBy(other.split("\n"), (line) => line);
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <pre ref={block} tabIndex={0}>
        {text
          .split("\n")
          .map((line, at) =>
            shared.get(line)?.pop() === undefined ? <mark key={at}>{`${line}\n`}</mark> : `${line}\n`,
          )}
      </pre>
    </section>
  );
}

export function ConflictDialog({ conflict, onClose }: { conflict: Conflict; onClose: () => void }) {
  const { mine, theirs } = conflict;
  const isSaved = conflict.kind === "saved";
  const choose = (choice: () => void) => () => {
    onClose();
    choice();
  };
  return (
    <Dialog title={isSaved ? t.changedElsewhere : t.editedInTab} look="wide" onClose={onClose}>
      <p>{isSaved ? t.changedHelp : t.editedHelp}</p>
      <div className="versions">
        <Version title={t.mine} text={mine} other={theirs} />
        <Version title={isSaved ? t.savedVersion : t.tabVersion} text={theirs} other={mine} />
      </div>
      <div className="row">
        <Button onClick={choose(conflict.keepMine)}>{t.keepMine}</Button>
        <Button onClick={choose(conflict.takeTheirs)}>{t.takeTheirs}</Button>
      </div>
    </Dialog>
  );
}
