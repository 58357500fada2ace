import { useQuery } from "@tanstack/react-query";
import { useFolderRights } from "../access/useRights";
import { hasStatus } from "../api/client";
import { folderOf, fullPath, readNotebook } from "../api/workspace";
import { Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { NotebookEditor } from "./NotebookEditor";
import "./notebooks.css";

export default function NotebookPage() {
  const [given] = useAddress();
  const path = fullPath(given("path"));
  const query = useQuery({ queryKey: ["notebook", path], queryFn: () => readNotebook(path), gcTime: 0 });
  const rights = useFolderRights(folderOf(path));
  const notebook = query.data;
  // One that is deleted while it is open stays on screen, with what was typed into it.
  if (!notebook || hasStatus(query.error, 403)) return <Loaded query={query}>{() => null}</Loaded>;
  return (
    <Loaded query={rights}>
      {(found) => (
        <NotebookEditor
          key={path}
          path={path}
          notebook={notebook}
          rights={found}
          isGone={hasStatus(query.error, 404)}
        />
      )}
    </Loaded>
  );
}
