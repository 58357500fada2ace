import { RotateCcw, Square } from "lucide-react";
import { Button } from "../ui/Button";
import { Failure, Notice } from "../ui/feedback";
import { isActive } from "./CellSession";
import type { useCellSession } from "./useCellSession";
import { t } from "./words";

/** How the session of single cells stands. It stays in view, as the cell that runs may be far down the page. */
export function SessionBar({ runner, runs, session, error }: ReturnType<typeof useCellSession>) {
  const isBusy = [...runs.values()].some(isActive);
  if (session === "none" && !isBusy && !error) return null;
  return (
    <div className="session-bar stack" role="status">
      <Failure error={error} />
      {isBusy || session === "open" ? (
        <div className="row">
          <span className="grow muted">{t.sessionOpen}</span>
          <Button icon={isBusy ? Square : RotateCcw} onClick={() => runner.stop()}>
            {isBusy ? t.stop : t.restart}
          </Button>
        </div>
      ) : (
        session !== "none" && <Notice tone="warn">{session === "lost" ? t.sessionLost : t.sessionStopped}</Notice>
      )}
    </div>
  );
}
