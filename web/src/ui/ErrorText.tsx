import { Original } from "../messages/Message";
import { partsOf, translate } from "../messages/translate";
import { t } from "../messages/words";

// The folders are the server's, and SQL that was typed into a task has no file.
function shortPlace(place: string): string {
  const [typed, line, column] = /^task '[\w-]*'(?::(\d+):(\d+))?$/.exec(place) ?? [];
  if (typed) return line && column ? t.place(line, column) : "";
  return translate(place.replace(/^.*\/|^settings:\d+:/, ""));
}

/** An attempt's error, with the message first. A brief one fits a line, and can stand inside a button. */
export function ErrorText({ error, brief }: { error: string; brief?: boolean }) {
  const { place, code, message } = partsOf(error);
  const shown = translate(message, code);
  return (
    <>
      <span className="error-text">
        <span>{shown}</span>{" "}
        <small className="mono muted" title={place}>
          {[code, !brief && shortPlace(place)].filter(Boolean).join(" · ")}
        </small>
      </span>
      {!brief && <Original text={message} shown={shown} />}
    </>
  );
}
