// Loops that go on only when a test lets them.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lookupAndLoop, type Server } from "./server.ts";

/** Starts a loop over a, b and c, one at a time, in which each waits for `open`. */
export async function startGatedLoop(server: Server) {
  await server.saveNotebook(
    "/Workspace/gated",
    `import os, time
print("at the gate of", dbutils.widgets.get("name"))
while not os.path.exists(os.path.join(${JSON.stringify(server.folder)}, dbutils.widgets.get("name"))):
    time.sleep(0.02)
dbutils.widgets.text("forgotten", "default")
print(dbutils.widgets.get("forgotten"))`,
  );
  const notebook_task = { notebook_path: "/Workspace/gated", base_parameters: { name: "{{input.name}}" } };
  const rows = "SELECT * FROM VALUES ('a'), ('b'), ('c') AS t(name) ORDER BY name";
  const tasks = lookupAndLoop(rows, { task_key: "gated", notebook_task }, 1);
  const jobId = await server.createJob({ name: "Gated", tasks });
  return {
    jobId,
    runId: await server.startRun(jobId),
    open: (name: string) => writeFileSync(join(server.folder, name), ""),
    close: (name: string) => rmSync(join(server.folder, name)),
  };
}

/** The rows of such a loop, by name and state. */
export function states(...names: string[]): string[][] {
  return names.map((state, at) => ["abc".charAt(at), state]);
}
