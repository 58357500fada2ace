import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Grid3x3 } from "lucide-react";
import { Link } from "wouter";
import { get, OWN } from "../api/client";
import { columnNames, columnsOf, describeItem } from "../api/json";
import { hasEnded, runPage } from "../api/runs";
import type { Answer } from "../api/schema";
import { Checkbox, Pager, SearchBox } from "../ui/controls";
import { Empty, Loaded, NoMatch } from "../ui/feedback";
import { formatDay, formatTime } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { State, toneOf } from "../ui/State";
import { StateTile } from "../ui/StateTile";
import { Value } from "../ui/Value";
import { common } from "../ui/words";
import "./history.css";
import { t } from "./words";

const PAGE_SIZE = 100;

type Grid = Answer<"/jobs/{job_id}/grid">;

function failuresIn(cells: Grid["rows"][number]["cells"]): string {
  const tones = cells.flatMap((cell) => (cell ? [toneOf(cell.state)] : []));
  const count = tones.filter((tone) => tone === "bad").length;
  return count > 0 ? t.outOf(count, tones.length) : "";
}

function GridTable({ grid, names }: { grid: Grid; names: string[] }) {
  return (
    <div className="wide-table">
      <table className="history">
        <thead>
          <tr>
            {names.map((name) => (
              <th key={name}>{name}</th>
            ))}
            {grid.runs.map((run) => (
              <th key={run.run_id} className="history-cell">
                <Link href={runPage(run.run_id)} title={formatTime(run.start_time)}>
                  #{run.run_id}
                </Link>
                <small>{formatDay(run.start_time)}</small>
              </th>
            ))}
            <th>{t.lastSuccess}</th>
            <th className="filler">{t.failures}</th>
          </tr>
        </thead>
        <tbody>
          {grid.rows.map(({ input, cells, last_success }, position) => (
            <tr key={position}>
              {names.map((name) => (
                <td key={name} className="mono">
                  <Value text={columnsOf(input).get(name)} />
                </td>
              ))}
              {grid.runs.map(({ run_id }, at) => {
                const cell = cells[at];
                const label = `${describeItem(input)}, ${common.runNumber(run_id)}`;
                return (
                  <td key={run_id} className="history-cell">
                    {cell ? (
                      <StateTile state={cell.state} href={runPage(run_id, grid.task_key, cell.index)} label={label} />
                    ) : (
                      <span role="img" className="muted" aria-label={t.absent} title={t.absent}>
                        ·
                      </span>
                    )}
                  </td>
                );
              })}
              <td>
                {last_success ? (
                  <Link href={runPage(last_success.run_id, grid.task_key, last_success.index)}>
                    {formatTime(last_success.end_time)}
                  </Link>
                ) : (
                  <span className="muted">{t.noSuccess}</span>
                )}
              </td>
              <td className="muted filler">{failuresIn(cells)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function RowHistory({ jobId }: { jobId: number }) {
  const [given, changeAddress] = useAddress();
  const change = (changes: Record<string, string>) => changeAddress({ page: "", ...changes });
  const page = Number(given("page"));
  const filter = { task: given("loop"), key: given("key"), search: given("search").trim(), failed: given("failed") };
  const query = useQuery({
    queryKey: ["grid", jobId, filter, page],
    queryFn: () => get<Grid>(`${OWN}/jobs/${jobId}/grid`, { ...filter, limit: PAGE_SIZE, offset: page * PAGE_SIZE }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.runs.every(hasEnded) ? false : 3000),
  });
  const contents = (grid: Grid) => {
    if (grid.task_keys.length === 0) return <Empty icon={Grid3x3} title={t.none} help={t.noneHelp} />;
    const names = columnNames(grid.rows.map((row) => row.input));
    const states = new Set(grid.rows.flatMap((row) => row.cells.flatMap((cell) => cell?.state ?? [])));
    return (
      <>
        <div className="toolbar">
          <SearchBox label={common.searchRows} value={given("search")} onChange={(search) => change({ search })} />
          {grid.task_keys.length > 1 && (
            <select
              aria-label={t.loop}
              value={grid.task_key}
              onChange={(event) => change({ loop: event.target.value, key: "" })}
            >
              {grid.task_keys.map((key) => (
                <option key={key}>{key}</option>
              ))}
            </select>
          )}
          <Checkbox
            label={t.onlyFailed}
            checked={filter.failed !== ""}
            onChange={() => change({ failed: filter.failed ? "" : "true" })}
          />
          <label className="row push">
            <span className="muted">{t.key}</span>
            <select value={filter.key} onChange={(event) => change({ key: event.target.value })}>
              <option value="">{(filter.key === "" && grid.key.join(", ")) || t.allColumns}</option>
              {names.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        </div>
        {grid.rows.length === 0 ? <NoMatch /> : <GridTable grid={grid} names={names} />}
        <div className="toolbar legend">
          {[...states].sort().map((state) => (
            <State key={state} state={state} />
          ))}
          <span className="muted push">{t.order}</span>
        </div>
        <Pager page={page} hasMore={grid.has_more} onChange={(next) => change({ page: next })} />
      </>
    );
  };
  return (
    <section className="card">
      <Loaded query={query}>{contents}</Loaded>
    </section>
  );
}
