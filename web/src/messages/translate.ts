// The server speaks English. What the catalogs know of it is put into the reader's language, and the rest is left.
import type { Problem } from "../api/client";
import { preferences } from "../shell/preferences";
import { errors } from "./errors";
import { applyFirst, type Catalog } from "./pattern";
import { phrases } from "./phrases";
import { requests } from "./requests";
import { validation } from "./validation";

const catalogs: Catalog[] = [validation, errors, requests];

/** The parts of an attempt's error, which the server writes as "place: [CODE] message". */
export function partsOf(error: string) {
  const [, place = "", code = "", message = error] = /^(?:(.*?): )?\[([A-Z][\w.]+)\] ([^]*)$/.exec(error) ?? [];
  return { place, code, message };
}

function inJapanese(text: string, code: string): string {
  const [family = ""] = code.split("."); // UNRESOLVED_COLUMN.WITH_SUGGESTION reads as its family does.
  const own = catalogs.flatMap((catalog) => (Object.hasOwn(catalog, family) && catalog[family]) || []);
  return applyFirst([...phrases, ...own], text, (part) => quoted(part, code)) ?? text;
}

// A message inside another may bring a code of its own.
function quoted(part: string, outerCode: string): string {
  const [, code, message] = /^\[([A-Z][\w.]+)\] ([^]*)$/.exec(part) ?? [];
  return code && message ? `[${code}] ${inJapanese(message, code)}` : inJapanese(part, outerCode);
}

export function translate(text: string, code = ""): string {
  return preferences().language === "ja" ? quoted(text, code) : text;
}

type Said = Pick<Problem, "code" | "message" | "hint">;

/** Its message and hint as one text, in the server's words. */
export function originalOf({ message, hint }: Said): string {
  return hint ? `${message}${message.endsWith(".") ? "" : ";"} ${hint}` : message;
}

export function translateProblem(problem: Said): string {
  const message = translate(problem.message, problem.code);
  const hint = problem.hint && translate(problem.hint, problem.code);
  return message.endsWith("。") ? message + (hint ?? "") : originalOf({ ...problem, message, hint });
}
