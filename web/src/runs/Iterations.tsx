import { Download, RotateCw, X } from "lucide-react";
import { useEffect, useState } from "react";
import { address } from "../api/client";
import { hasEnded, type Run, taskRoute } from "../api/runs";
import type { Answer } from "../api/schema";
import { Button } from "../ui/Button";
import { Pager, SearchBox } from "../ui/controls";
import { Failure, Loading, NoMatch } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { StateOptions } from "../ui/State";
import { Spacer, useVisibleRows } from "../ui/virtual";
import { common } from "../ui/words";
import { IterationHead, IterationRow, tableWidth, useValueColumns } from "./iterationRows";
import { useIterationFilter, useMayManage, useRunPart } from "./useRun";
import { useSelection } from "./useSelection";
import { t } from "./words";

const states = ["FAILED", "TIMEDOUT", "RUNNING", "PENDING", "WAITING_FOR_RETRY", "SUCCESS", "CANCELED", "EXCLUDED"];
// Browsers cannot make an element much taller than this many rows, so a longer loop has pages.
const PAGE_ROWS = 250_000;
// Two blocks are read at a time, which always cover the rows in view.
const BLOCK_ROWS = 50;

type Blocks = Answer<"/runs/{run_id}/tasks/{task_key}/iterations">;

interface Props {
  run: Run;
  taskKey: string;
  linkTo: (index: number) => string;
  onRerun: (indexes: number[]) => void;
}

export function Iterations({ run, taskKey, linkTo, onRerun }: Props) {
  const [given, changeAddress] = useAddress();
  const change = (changes: Record<string, string>) => changeAddress({ page: "", ...changes });
  const filter = useIterationFilter();
  const page = Number(given("page"));
  const [total, setTotal] = useState(0);
  const start = page * PAGE_ROWS;
  const { scroller, first, positions, after } = useVisibleRows(Math.max(Math.min(total - start, PAGE_ROWS), 0));
  const offset = start + first - (first % BLOCK_ROWS);
  const route = taskRoute(run.run_id, taskKey, "iterations");
  const found = useRunPart<Blocks>(run, address(route, { ...filter, offset, limit: 2 * BLOCK_ROWS }));
  const iterations = found.data?.iterations ?? [];
  const [loadedOffset, setLoadedOffset] = useState(0);
  if (found.data && found.data.total !== total) setTotal(found.data.total);
  if (found.data && !found.isPlaceholderData && offset !== loadedOffset) setLoadedOffset(offset);
  const columns = useValueColumns(iterations);

  const view = address("", { ...filter, page });
  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [scroller, view]);
  const selection = useSelection(run, route, filter, total);
  const { selected } = selection;
  const mayManage = useMayManage(run);

  return (
    <>
      <div className="toolbar iteration-tools">
        <SearchBox label={t.searchIterations} value={given("search")} onChange={(search) => change({ search })} />
        <select
          aria-label={common.state}
          value={given("state")}
          onChange={(event) => change({ state: event.target.value })}
        >
          <option value="">{t.anyState}</option>
          <StateOptions states={states} />
        </select>
        {filter.error_kind && (
          <Button icon={X} onClick={() => change({ error: "" })}>
            {t.oneError}
          </Button>
        )}
        <span className="muted grow">{found.data && t.iterationCount(total)}</span>
        {selected.size > 0 && (
          <>
            <Button look="quiet" onClick={selection.clear}>
              {t.clearSelection}
            </Button>
            {mayManage && (
              <Button icon={RotateCw} writes disabled={!hasEnded(run)} onClick={() => onRerun([...selected])}>
                {t.rerunSelected(selected.size)}
              </Button>
            )}
          </>
        )}
        <a className="button quiet" href={address(`${route}.csv`, filter)} download={`${taskKey}-${run.run_id}.csv`}>
          <Download aria-hidden />
          {common.downloadCsv}
        </a>
      </div>
      <Failure error={found.data ? selection.error : found.error} />
      <div className="scroller iterations" ref={scroller} tabIndex={0} role="group" aria-label={t.iterations}>
        <table
          className="fixed"
          style={{ minWidth: tableWidth(columns) }}
          aria-rowcount={total + 1}
          aria-busy={found.isPlaceholderData}
        >
          <IterationHead
            columns={columns}
            sort={filter.sort}
            isDescending={filter.descending !== ""}
            onSort={change}
            selection={selection}
          />
          <tbody>
            <Spacer rows={first} />
            {positions.map((position) => {
              const iteration = iterations[start + position - loadedOffset];
              return iteration ? (
                <IterationRow
                  key={position}
                  position={start + position}
                  iteration={iteration}
                  columns={columns}
                  href={linkTo(iteration.index)}
                  isSelected={selected.has(iteration.index)}
                  onToggle={() => selection.toggle(iteration.index)}
                />
              ) : (
                <tr key={position} aria-hidden className="awaited">
                  <td colSpan={columns.length + 7} />
                </tr>
              );
            })}
            <Spacer rows={after} />
          </tbody>
        </table>
        {found.isPending && <Loading />}
        {found.data?.total === 0 && <NoMatch />}
      </div>
      <Pager page={page} hasMore={total > start + PAGE_ROWS} onChange={(next) => change({ page: next })} />
    </>
  );
}
