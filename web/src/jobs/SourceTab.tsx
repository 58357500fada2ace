import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { OWN, post } from "../api/client";
import type { Settings } from "../api/jobs";
import type { Answer } from "../api/schema";
import { useSession } from "../shell/session";
import { Button } from "../ui/Button";
import { Segments } from "../ui/controls";
import { download } from "../ui/download";
import { Loaded } from "../ui/feedback";
import { useAddress } from "../ui/hooks";
import { t } from "./words";

export function SourceTab({ settings }: { settings: Settings }) {
  const [given, change] = useAddress();
  const json = `${JSON.stringify(settings, null, 2)}\n`;
  const { read_only } = useSession();
  const format = given("format") === "json" ? "json" : "yml";
  const exported = useQuery({
    queryKey: ["yaml", settings],
    queryFn: () => post<Answer<"/export/yaml", "post">>(`${OWN}/export/yaml`, { settings }),
    enabled: !read_only,
    placeholderData: keepPreviousData,
  });
  if (read_only) return <pre className="card padded">{json}</pre>;
  return (
    <section className="card">
      <Loaded query={exported}>
        {({ key, yaml }) => {
          const text = format === "json" ? json : yaml;
          return (
            <>
              <div className="toolbar spread">
                <Segments
                  options={[
                    ["yml", "YAML"],
                    ["json", "JSON"],
                  ]}
                  value={format}
                  onChange={(next) => change({ format: next })}
                />
                <Button icon={Download} onClick={() => download(`${key}.${format}`, new Blob([text]))}>
                  {t.download}
                </Button>
              </div>
              <pre className="padded job-source">{text}</pre>
            </>
          );
        }}
      </Loaded>
    </section>
  );
}
