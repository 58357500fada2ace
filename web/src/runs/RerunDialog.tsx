import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { useState } from "react";
import { OWN, post, refresh } from "../api/client";
import { describeItem } from "../api/json";
import type { Written } from "../api/runs";
import type { Answer, Posted, Schemas } from "../api/schema";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Failure, Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { State } from "../ui/State";
import { common } from "../ui/words";
import { t } from "./words";
import { listWritten } from "./written";

const LISTED_MAX = 8;

export type Rerun = Pick<Posted<"/runs/{run_id}/repair">, "tasks" | "iterations">;
type TaskPreview = Schemas["TaskPreview"];

function WrittenLine({ written }: { written: Written[] }) {
  return written.length > 0 && <p className="rerun-line rerun-written muted">{listWritten(written)}</p>;
}

function TaskLines({ task: { task_key, dependant, unknown, iterations, written } }: { task: TaskPreview }) {
  return (
    <li className="card">
      <div className="toolbar spread">
        <strong>{task_key}</strong>
        <span className="muted">
          {iterations ? t.iterationCount(iterations.length) : dependant ? t.dependant : unknown}
        </span>
      </div>
      <WrittenLine written={written} />
      {iterations?.slice(0, LISTED_MAX).map((each) => (
        <div key={each.index}>
          <p className="rerun-line">
            <span className="muted">#{each.index}</span>
            <span className="clip grow mono">{describeItem(each.input)}</span>
            {each.state ? <State state={each.state} /> : t.newRow}
          </p>
          <WrittenLine written={each.written} />
        </div>
      ))}
      {iterations && iterations.length > LISTED_MAX && (
        <p className="rerun-line muted">{t.more(iterations.length - LISTED_MAX)}</p>
      )}
    </li>
  );
}

export function RerunDialog({ runId, rerun, onClose }: { runId: number; rerun: Rerun; onClose: () => void }) {
  const [, changeAddress] = useAddress();
  const [readsAgain, setReadsAgain] = useState(false);
  const route = `${OWN}/runs/${runId}/repair`;
  const request = { ...rerun, refresh: readsAgain };
  const preview = useQuery({
    queryKey: ["rerun", runId, request],
    queryFn: () => post<Answer<"/runs/{run_id}/repair", "post">>(route, { ...request, dry_run: true }),
    gcTime: 0,
  });
  const start = useMutation({
    mutationFn: () => post(route, request),
    onSuccess: async () => {
      await refresh("run");
      changeAddress({ attempt: "" });
      onClose();
    },
  });
  const hasLoop = readsAgain || preview.data?.tasks?.some((task) => task.iterations);
  return (
    <Dialog title={t.willRun} onClose={onClose}>
      <p className="muted">{t.willRunHelp}</p>
      <Loaded query={preview}>
        {({ tasks = [] }) =>
          tasks.length === 0 ? (
            <p>{t.nothingToRerun}</p>
          ) : (
            <ul className="stack">
              {tasks.map((task) => (
                <TaskLines key={task.task_key} task={task} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {hasLoop && !rerun.tasks && <Checkbox label={t.refresh} checked={readsAgain} onChange={setReadsAgain} />}
      <Failure error={start.error} />
      <div className="row push">
        <Button look="quiet" onClick={onClose}>
          {common.cancel}
        </Button>
        <Button
          look="primary"
          icon={RotateCw}
          busy={start.isPending}
          disabled={!preview.data?.tasks?.length}
          onClick={() => start.mutate()}
        >
          {t.rerun}
        </Button>
      </div>
    </Dialog>
  );
}
