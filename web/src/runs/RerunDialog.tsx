import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { useState } from "react";
import { OWN, post, refresh } from "../api/client";
import type { Answer, Posted } from "../api/schema";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Failure, Loading } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { common } from "../ui/words";
import { RerunPreview } from "./RerunPreview";
import { t } from "./words";

export type Rerun = Pick<Posted<"/runs/{run_id}/repair">, "tasks" | "iterations">;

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
  const tasks = preview.isSuccess ? (preview.data.tasks ?? []) : undefined;
  const hasRows =
    readsAgain || rerun.iterations !== undefined || (!rerun.tasks && tasks?.some((task) => task.iterations));
  return (
    <Dialog title={t.willRun} onClose={onClose}>
      <p className="muted">{t.willRunHelp}</p>
      {hasRows && (
        <div className="field">
          <Checkbox label={t.refresh} checked={readsAgain} onChange={setReadsAgain} />
          <p className="help">
            {readsAgain ? (rerun.iterations ? t.chosenRefreshed : t.allRefreshed) : t.notRefreshed}
          </p>
        </div>
      )}
      {preview.isPending && <Loading />}
      {tasks && <RerunPreview tasks={tasks} readsAgain={readsAgain} />}
      <Failure error={preview.error ?? start.error} />
      <div className="row push">
        <Button look="quiet" onClick={onClose}>
          {common.cancel}
        </Button>
        <Button
          look="primary"
          icon={RotateCw}
          busy={start.isPending}
          disabled={!tasks?.length}
          onClick={() => start.mutate()}
        >
          {t.rerun}
        </Button>
      </div>
    </Dialog>
  );
}
