import { useQuery } from "@tanstack/react-query";
import { Users, X } from "lucide-react";
import { useState } from "react";
import { type Entry, getEntries, levelsOf, type ObjectType, removeEntry, setEntry } from "../api/permissions";
import { labelOf, type Principal, useTeam } from "../api/team";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { Form } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Failure, Loaded } from "../ui/feedback";
import { ListTable } from "../ui/ListTable";
import { common, wordFor } from "../ui/words";
import "./access.css";
import { PrincipalField } from "./PrincipalField";
import { useChange } from "./useChange";
import { levels, t } from "./words";

interface Props {
  type: ObjectType;
  id: string;
  name: string;
}

function LevelSelect(props: { label: string; offered: string[]; value: string; onChange: (level: string) => void }) {
  return (
    <select aria-label={props.label} value={props.value} onChange={({ target }) => props.onChange(target.value)}>
      {props.offered.map((level) => (
        <option key={level} value={level}>
          {wordFor(levels, level)}
        </option>
      ))}
    </select>
  );
}

function Permissions({ type, id, entries }: Omit<Props, "name"> & { entries: Entry[] }) {
  const { is_admin } = useSession();
  const team = useTeam();
  const change = useChange();
  // Only an administrator gives a job another owner.
  const offered = levelsOf[type].filter((level) => is_admin || level !== "IS_OWNER");
  const [chosen, setChosen] = useState<Principal>();
  const [level, setLevel] = useState(offered[0] ?? "");
  const add = () => {
    if (!chosen) return;
    change.make(
      () => setEntry(type, id, { kind: chosen.kind, name: chosen.name, level }),
      () => setChosen(undefined),
    );
  };
  return (
    <>
      <div className="card">
        <ListTable headings={[t.who, t.level]}>
          {entries.map((entry, at) => {
            const label = labelOf(team.data, entry.name);
            const isFixed = entry.isInherited || entry.level === "IS_OWNER";
            return (
              <tr key={isFixed ? at : `of ${entry.name}`}>
                <th scope="row">{label}</th>
                <td>
                  {isFixed ? (
                    wordFor(levels, entry.level)
                  ) : (
                    <LevelSelect
                      label={t.levelOf(label)}
                      offered={offered}
                      value={entry.level}
                      onChange={(next) => change.make(() => setEntry(type, id, { ...entry, level: next }))}
                    />
                  )}
                </td>
                <td className="muted">
                  {entry.isInherited && t.inherited}
                  {!isFixed && (
                    <Button
                      look="quiet"
                      icon={X}
                      label={t.remove(label)}
                      onClick={() => change.make(() => removeEntry(type, id, entry.name))}
                    />
                  )}
                </td>
              </tr>
            );
          })}
        </ListTable>
      </div>
      <Failure error={change.error ?? team.error} />
      <Form onSubmit={add}>
        <div className="row give">
          <PrincipalField label={t.who} among={team.data ?? []} value={chosen} onChange={setChosen} />
          <label className="field">
            <span>{t.level}</span>
            <LevelSelect label={t.level} offered={offered} value={level} onChange={setLevel} />
          </label>
          <Button type="submit" look="primary" busy={change.isPending}>
            {common.add}
          </Button>
        </div>
      </Form>
    </>
  );
}

function PermissionsDialog({ type, id, name, onClose }: Props & { onClose: () => void }) {
  const entries = useQuery({ queryKey: ["permissions", type, id], queryFn: () => getEntries(type, id) });
  return (
    <Dialog title={t.permissionsOf(name)} onClose={onClose}>
      <p className="muted">{t[type]}</p>
      <Loaded query={entries}>{(found) => <Permissions type={type} id={id} entries={found} />}</Loaded>
    </Dialog>
  );
}

export function PermissionsButton(props: Props) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button look="quiet" icon={Users} label={t.permissions} writes onClick={() => setIsOpen(true)} />
      {isOpen && <PermissionsDialog {...props} onClose={() => setIsOpen(false)} />}
    </>
  );
}
