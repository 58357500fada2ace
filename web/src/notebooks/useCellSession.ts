import { useEffect, useState, useSyncExternalStore } from "react";
import { CellSession } from "./CellSession";

/** A session that ends when the notebook's page is left. `path` must not change. */
export function useCellSession(path: string) {
  const [runner] = useState(() => new CellSession(path));
  useEffect(() => {
    const end = () => runner.stop("none");
    addEventListener("pagehide", end);
    return () => {
      removeEventListener("pagehide", end);
      end();
    };
  }, [runner]);
  return { runner, ...useSyncExternalStore(runner.subscribe, runner.read) };
}
