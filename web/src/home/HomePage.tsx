import { useJobs } from "../api/jobs";
import { Loaded } from "../ui/feedback";
import { PageHeader } from "../ui/layout";
import { common } from "../ui/words";
import { JobList } from "./JobList";
import { RunList } from "./RunList";
import { Welcome } from "./Welcome";

export function HomePage() {
  return (
    <>
      <PageHeader title={common.home} />
      <Loaded query={useJobs()}>
        {(jobs) =>
          jobs.length === 0 ? (
            <Welcome />
          ) : (
            <>
              <JobList jobs={jobs} />
              <RunList pageSize={10} heading={common.runs} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
