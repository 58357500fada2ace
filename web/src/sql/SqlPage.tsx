import { useQuery } from "@tanstack/react-query";
import { useQueryRights } from "../access/useRights";
import { getQuery, type SavedQuery } from "../api/sql";
import { Loaded } from "../ui/feedback";
import { QueryEditor } from "./QueryEditor";
import "./sql.css";

function Editor({ saved }: { saved?: SavedQuery }) {
  return <Loaded query={useQueryRights(saved?.id)}>{(rights) => <QueryEditor saved={saved} rights={rights} />}</Loaded>;
}

function SavedQueryEditor({ id }: { id: string }) {
  const query = useQuery({ queryKey: ["query", id], queryFn: () => getQuery(id) });
  return <Loaded query={query}>{(saved) => <Editor saved={saved} />}</Loaded>;
}

export default function SqlPage({ id }: { id?: string }) {
  return id === undefined ? <Editor /> : <SavedQueryEditor key={id} id={id} />;
}
