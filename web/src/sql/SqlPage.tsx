import { useQuery } from "@tanstack/react-query";
import { get } from "../api/client";
import { QUERIES, type SavedQuery } from "../api/sql";
import { Loaded } from "../ui/feedback";
import { QueryEditor } from "./QueryEditor";
import "./sql.css";

function SavedQueryEditor({ id }: { id: string }) {
  const query = useQuery({ queryKey: ["query", id], queryFn: () => get<SavedQuery>(`${QUERIES}/${id}`) });
  return <Loaded query={query}>{(saved) => <QueryEditor saved={saved} />}</Loaded>;
}

export default function SqlPage({ id }: { id?: string }) {
  return id === undefined ? <QueryEditor /> : <SavedQueryEditor key={id} id={id} />;
}
