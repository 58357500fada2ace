/** The parts of an attempt's error, which the server writes as "place: [CODE] message". */
export function partsOf(error: string) {
  const [, place = "", code = "", message = error] = /^(?:(.*?): )?\[([A-Z0-9_.]+)\] ([^]*)$/.exec(error) ?? [];
  return { place, code, message };
}

/** The message first. Of its place only the file's name shows, since the folders are the server's. */
export function ErrorText({ error }: { error: string }) {
  const { place, code, message } = partsOf(error);
  return (
    <span className="error-text">
      <span>{message}</span>{" "}
      <small className="mono muted" title={place}>
        {[code, place.replace(/^.*\/|^settings:\d+:/, "")].filter(Boolean).join(" · ")}
      </small>
    </span>
  );
}
