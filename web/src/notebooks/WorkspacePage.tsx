import { useMutation, useQuery } from "@tanstack/react-query";
import { File, Folder, NotebookText, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { PermissionsButton } from "../access/PermissionsButton";
import { useFolderRights } from "../access/useRights";
import { address } from "../api/client";
import {
  folderOf,
  fullPath,
  getStatus,
  listFolder,
  nameOf,
  ROOT,
  type WorkspaceObject,
  writeNotebook,
} from "../api/workspace";
import { useOwnFolder } from "../shell/session";
import { Button } from "../ui/Button";
import { Form } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Empty, Failure, Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { PageHeader } from "../ui/layout";
import { ListTable } from "../ui/ListTable";
import { MoveButton } from "../ui/MoveButton";
import { common } from "../ui/words";
import { moveWithDrafts } from "./drafts";
import { trailTo } from "./trail";
import { t } from "./words";

function NewNotebook({ startFolder, onClose }: { startFolder: string; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [folder, setFolder] = useState(startFolder);
  const [language, setLanguage] = useState("PYTHON");
  const path = fullPath(`${folder.trim()}/${name.trim()}`);
  const create = useMutation({
    mutationFn: () => writeNotebook(path, language, []),
    onSuccess: () => navigate(address("/notebook", { path })),
  });
  return (
    <Dialog title={t.newNotebook} onClose={onClose}>
      <Form onSubmit={() => create.mutate()}>
        <label className="field">
          <span>{common.name}</span>
          <input required pattern=".*\S.*" value={name} onChange={(event) => setName(event.target.value)} />
        </label>
        <label className="field">
          <span>{common.folder}</span>
          <input required value={folder} onChange={(event) => setFolder(event.target.value)} />
        </label>
        <label className="field">
          <span>{t.language}</span>
          <select value={language} onChange={(event) => setLanguage(event.target.value)}>
            <option value="PYTHON">Python</option>
            <option value="SQL">SQL</option>
          </select>
        </label>
        <Failure error={create.error} />
        <Button type="submit" look="primary" busy={create.isPending}>
          {common.create}
        </Button>
      </Form>
    </Dialog>
  );
}

// Users' folders are found by their names.
function isFixed(path: string): boolean {
  return [path, folderOf(path)].includes(`${ROOT}/Users`);
}

function ObjectRow({ object, mayMove }: { object: WorkspaceObject; mayMove: boolean }) {
  const { path, object_type, language } = object;
  const Icon = { DIRECTORY: Folder, NOTEBOOK: NotebookText, FILE: File }[object_type];
  const page = { DIRECTORY: "/workspace", NOTEBOOK: "/notebook", FILE: undefined }[object_type];
  return (
    <tr>
      <th scope="row">
        <span className="named">
          <Icon aria-hidden className="muted" />
          {page ? <Link href={address(page, { path })}>{nameOf(path)}</Link> : nameOf(path)}
        </span>
      </th>
      <td className="muted">{t[object_type]}</td>
      <td className="muted">{language === "PYTHON" ? "Python" : language}</td>
      <td>
        {mayMove && !isFixed(path) && (
          <MoveButton
            name={nameOf(path)}
            folder={folderOf(path)}
            label={t.moveOne(nameOf(path))}
            help={t.moveHelp}
            onMove={(name, folder) => moveWithDrafts(object, name, folder)}
          />
        )}
      </td>
    </tr>
  );
}

export default function WorkspacePage() {
  const [given] = useAddress();
  const path = fullPath(given("path"));
  const { mayEdit, mayManage = false } = useFolderRights(path).data ?? {};
  const ownFolder = useOwnFolder();
  const [isCreating, setCreating] = useState(false);
  const objects = useQuery({ queryKey: ["workspace", path], queryFn: () => listFolder(path) });
  // A folder that is yet to be made has no id, and so no permissions.
  const id = useQuery({ queryKey: ["workspace", path, "status"], queryFn: () => getStatus(path) }).data?.object_id;
  return (
    <>
      <PageHeader
        title={path === ROOT ? common.notebooks : nameOf(path)}
        trail={path === ROOT ? undefined : trailTo(path)}
      >
        {id !== undefined && mayManage && <PermissionsButton type="directories" id={String(id)} name={nameOf(path)} />}
        <Link href={address("/workspace", { path: ownFolder })} className="button quiet">
          {t.myFolder}
        </Link>
        <Button look="primary" icon={Plus} writes onClick={() => setCreating(true)}>
          {t.newNotebook}
        </Button>
      </PageHeader>
      <section className="card">
        <Loaded query={objects}>
          {(found) =>
            found.length === 0 ? (
              <Empty icon={NotebookText} title={t.emptyFolder} help={t.emptyFolderHelp} />
            ) : (
              <ListTable headings={[common.name, t.kind, t.language]}>
                {found.map((object) => (
                  <ObjectRow key={object.object_type + object.path} object={object} mayMove={mayManage} />
                ))}
              </ListTable>
            )
          }
        </Loaded>
      </section>
      {isCreating && (
        <NewNotebook startFolder={path === ROOT || !mayEdit ? ownFolder : path} onClose={() => setCreating(false)} />
      )}
    </>
  );
}
