import { type CellProgress, endSession, startCell, startSession, watchCell } from "../api/cellSessions";
import { hasStatus, isUnreachable, refresh } from "../api/client";

export interface CellOrder {
  key: number;
  number: number;
  /** What runs, which may be a part of the cell. */
  text: string;
  /** The whole cell as it read then. */
  cellText: string;
  /** Turns a line that the server names into one of the editor. */
  lineOffset: number;
  isSelection: boolean;
  parameters: Record<string, string>;
  /** Comes first. The cell runs only if it gives true. */
  prepare: () => Promise<boolean>;
}

export interface CellRun {
  order: CellOrder;
  state: "QUEUED" | "RUNNING" | "SUCCESS" | "FAILED" | "CANCELED";
  progress?: CellProgress;
}

interface Snapshot {
  /** By the cell's key. */
  runs: Map<number, CellRun>;
  /** It is "stopped" by the user and "lost" by the server. Either way its variables are gone. */
  session: "none" | "open" | "stopped" | "lost";
  error: Error | null;
}

export function isActive(run?: CellRun): boolean {
  return run?.state === "QUEUED" || run?.state === "RUNNING";
}

/** Runs cells in the order in which they were asked for. One that fails cancels those that wait. */
export class CellSession {
  readonly #path: string;
  readonly #listeners = new Set<() => void>();
  #snapshot: Snapshot = { runs: new Map(), session: "none", error: null };
  #id?: Promise<string>;
  // Stopping replaces it, by which work that is under way knows that it is no longer wanted.
  #queue: CellOrder[] = [];

  constructor(path: string) {
    this.#path = path;
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly read = () => this.#snapshot;

  run(order: CellOrder) {
    if (isActive(this.#snapshot.runs.get(order.key))) return;
    this.#show({ order, state: "QUEUED" });
    if (this.#queue.push(order) === 1) void this.#work(this.#queue);
  }

  stop(session: Snapshot["session"] = "stopped") {
    this.#id?.then(endSession, () => undefined);
    this.#id = undefined;
    this.#cancelAll();
    this.#update({ session });
  }

  clearOutput() {
    this.#update({ runs: new Map([...this.#snapshot.runs].filter(([, run]) => isActive(run))), error: null });
  }

  async #work(queue: CellOrder[]) {
    const isWanted = () => queue === this.#queue;
    this.#update({ error: null });
    try {
      for (let order; isWanted() && (order = queue[0]); queue.shift()) {
        if (!(await this.#runOne(order, isWanted)) && isWanted()) this.#cancelAll();
      }
    } catch (error) {
      if (!isWanted()) return;
      if (hasStatus(error, 404) && this.#snapshot.session === "open") {
        this.stop("lost");
      } else {
        if (this.#snapshot.session !== "open") this.#id = undefined;
        this.#cancelAll();
        this.#update({ error: error as Error });
      }
    } finally {
      void refresh("catalog");
    }
  }

  /** Whether it succeeded. */
  async #runOne(order: CellOrder, isWanted: () => boolean): Promise<boolean> {
    this.#show({ order, state: "RUNNING" });
    if (!(await order.prepare()) || !isWanted()) return false;
    const id = await (this.#id ??= startSession(this.#path));
    if (!isWanted()) return false;
    this.#update({ session: "open" });
    await startCell(id, { text: order.text, number: order.number, parameters: order.parameters });
    for (;;) {
      const progress = await watchCell(id).catch(async (error: unknown) => {
        // The cell goes on, so it must not be shown as cancelled unless its session is ended.
        if (isUnreachable(error)) await new Promise((resolve) => setTimeout(resolve, 1000));
        else if (isWanted()) this.stop("lost");
      });
      if (!isWanted()) return false;
      if (!progress) continue;
      const state = progress.running ? "RUNNING" : progress.cell.error === null ? "SUCCESS" : "FAILED";
      this.#show({ order, state, progress });
      if (!progress.running) return state === "SUCCESS";
    }
  }

  #cancelAll() {
    this.#queue = [];
    for (const run of this.#snapshot.runs.values()) if (isActive(run)) this.#show({ ...run, state: "CANCELED" });
  }

  #show(run: CellRun) {
    this.#update({ runs: new Map(this.#snapshot.runs).set(run.order.key, run) });
  }

  #update(changes: Partial<Snapshot>) {
    this.#snapshot = { ...this.#snapshot, ...changes };
    for (const listener of this.#listeners) listener();
  }
}
