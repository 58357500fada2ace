import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { PrincipalField } from "../access/PrincipalField";
import { refresh } from "../api/client";
import type { Principal } from "../api/team";
import { createOwnToken, createTokenFor } from "../api/tokens";
import { Button } from "../ui/Button";
import { Checkbox, Form } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Failure, Notice } from "../ui/feedback";
import { common } from "../ui/words";
import { t } from "./words";

const DAY_SECONDS = 86_400;
const lifetimes = [7, 30, 90, 365];

interface Props {
  /** Those among whom an administrator chooses. Without them, the token is the caller's own. */
  team?: Principal[];
  holder?: Principal;
  onClose: () => void;
}

function ShownOnce({ token }: { token: string }) {
  return (
    <>
      <label className="field">
        <span>{t.token}</span>
        <input readOnly autoFocus className="mono" value={token} onFocus={({ target }) => target.select()} />
      </label>
      <Notice tone="warn">{t.shownOnce}</Notice>
    </>
  );
}

export function NewTokenDialog({ team, holder: first, onClose }: Props) {
  const [holder, setHolder] = useState(first);
  const [comment, setComment] = useState("");
  // A member's new token may not outlast the one that they signed in with, which by default has 90 days.
  const [days, setDays] = useState(team ? 90 : 30);
  const [isReadOnly, setIsReadOnly] = useState(false);
  const create = useMutation({
    mutationFn: () => {
      const wanted = { comment, lifetime_seconds: days * DAY_SECONDS || undefined };
      return holder ? createTokenFor(holder.name, wanted, isReadOnly) : createOwnToken(wanted);
    },
    onSuccess: () => refresh("tokens"),
    gcTime: 0, // The token is forgotten when the dialog closes.
  });
  return (
    <Dialog title={t.newToken} onClose={onClose}>
      {create.data ? (
        <ShownOnce token={create.data.token_value} />
      ) : (
        <Form onSubmit={() => create.mutate()}>
          {team && (
            <PrincipalField
              label={t.holder}
              among={team.filter(({ kind, isActive }) => kind !== "Groups" && isActive)}
              value={holder}
              onChange={setHolder}
            />
          )}
          <label className="field">
            <span>{t.comment}</span>
            <input value={comment} onChange={(event) => setComment(event.target.value)} />
          </label>
          <label className="field">
            <span>{t.expires}</span>
            <select value={days} onChange={(event) => setDays(Number(event.target.value))}>
              {lifetimes.map((each) => (
                <option key={each} value={each}>
                  {t.days(each)}
                </option>
              ))}
              {team && <option value={0}>{t.never}</option>}
            </select>
          </label>
          {team && <Checkbox label={t.readOnly} checked={isReadOnly} onChange={setIsReadOnly} />}
          <Failure error={create.error} />
          <Button type="submit" look="primary" busy={create.isPending}>
            {common.create}
          </Button>
        </Form>
      )}
    </Dialog>
  );
}
