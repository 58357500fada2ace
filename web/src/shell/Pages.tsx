import { CircleAlert, Compass, Unplug } from "lucide-react";
import { Component, lazy, type ReactNode, Suspense, useEffect, useRef } from "react";
import { Redirect, Route, Switch } from "wouter";
import { usePathname } from "wouter/use-browser-location";
import { HomePage } from "../home/HomePage";
import { RunsPage } from "../home/RunList";
import { Button } from "../ui/Button";
import { Empty, Loading } from "../ui/feedback";
import { t } from "./words";

// The code editor and the graph are most of the script, so they come with the pages that use them.
const JobPage = lazy(() => import("../jobs/JobPage"));
const RunPage = lazy(() => import("../runs/RunPage"));
const SqlPage = lazy(() => import("../sql/SqlPage"));
const TablesPage = lazy(() => import("../tables/TablesPage"));
const TablePage = lazy(() => import("../tables/TablePage"));
const WorkspacePage = lazy(() => import("../notebooks/WorkspacePage"));
const NotebookPage = lazy(() => import("../notebooks/NotebookPage"));
const CatalogPage = lazy(() => import("../catalog/CatalogPage"));
const TeamPage = lazy(() => import("../team/TeamPage"));

type RunAddress = Record<"id", string> & Partial<Record<"task" | "index", string>>;

// A browser never fetches a script again that it once failed to get, so a page that broke then needs a reload.
function Broken({ error, isAway }: { error: Error; isAway: boolean }) {
  const wasAway = useRef(false);
  useEffect(() => {
    if (wasAway.current && !isAway) location.reload();
    wasAway.current = isAway;
  }, [isAway]);
  return (
    <div role="alert">
      <Empty icon={isAway ? Unplug : CircleAlert} title={t.broken} help={isAway ? t.away : error.message}>
        {!isAway && <Button onClick={() => location.reload()}>{t.reload}</Button>}
      </Empty>
    </div>
  );
}

class Boundary extends Component<{ isAway: boolean; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    return this.state.error ? <Broken error={this.state.error} isAway={this.props.isAway} /> : this.props.children;
  }
}

export function Pages({ isAway }: { isAway: boolean }) {
  const [, section, name = ""] = usePathname().split("/");
  useEffect(() => {
    scrollTo(0, 0);
  }, [section, name]);
  return (
    <Boundary key={section} isAway={isAway}>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/" component={HomePage} />
          <Route path="/jobs">
            <Redirect to="/" replace />
          </Route>
          <Route path="/jobs/:id/:tab?">{({ id, tab }) => <JobPage key={id} id={id} tab={tab} />}</Route>
          <Route path="/runs" component={RunsPage} />
          <Route<RunAddress> path="/runs/:id/:task?/:index?">{(where) => <RunPage key={where.id} {...where} />}</Route>
          <Route path="/sql/:id?">{({ id }) => <SqlPage id={id} />}</Route>
          <Route path="/tables" component={TablesPage} />
          <Route path="/tables/:name">{() => <TablePage key={name} name={decodeURIComponent(name)} />}</Route>
          <Route path="/workspace" component={WorkspacePage} />
          <Route path="/notebook" component={NotebookPage} />
          <Route path="/catalog" component={CatalogPage} />
          <Route path="/team" component={TeamPage} />
          <Route>
            <Empty icon={Compass} title={t.noPage} />
          </Route>
        </Switch>
      </Suspense>
    </Boundary>
  );
}
