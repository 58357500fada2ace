import { useMutation } from "@tanstack/react-query";
import { FolderInput } from "lucide-react";
import { useState } from "react";
import { Button } from "./Button";
import { Form } from "./controls";
import { Dialog } from "./Dialog";
import { Failure } from "./feedback";
import { common } from "./words";

interface Props {
  name: string;
  folder: string;
  help: string;
  /** The button's, where there are several. */
  label?: string;
  onMove: (name: string, folder: string) => Promise<unknown>;
}

function MoveDialog({ help, onMove, onClose, ...start }: Props & { onClose: () => void }) {
  const [name, setName] = useState(start.name);
  const [folder, setFolder] = useState(start.folder);
  const move = useMutation({ mutationFn: () => onMove(name.trim(), folder.trim()), onSuccess: onClose });
  return (
    <Dialog title={common.move} onClose={onClose}>
      <Form onSubmit={() => move.mutate()}>
        <label className="field">
          <span>{common.name}</span>
          <input required pattern=".*\S.*" value={name} onChange={(event) => setName(event.target.value)} />
        </label>
        <label className="field">
          <span>{common.folder}</span>
          <input placeholder="/Workspace" value={folder} onChange={(event) => setFolder(event.target.value)} />
        </label>
        <p className="help">{help}</p>
        <Failure error={move.error} />
        <Button type="submit" look="primary" busy={move.isPending}>
          {common.apply}
        </Button>
      </Form>
    </Dialog>
  );
}

export function MoveButton(props: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button look="quiet" icon={FolderInput} label={props.label ?? common.move} onClick={() => setOpen(true)} />
      {isOpen && <MoveDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
