import { preferences } from "../shell/preferences";

type Phrase = string | ((...values: never[]) => string);

/** Each entry is [English, Japanese], and reads as the one of the current language. */
export function defineWords<Entries extends Record<string, [Phrase, Phrase]>>(entries: Entries) {
  const words = {};
  for (const [name, [english, japanese]] of Object.entries(entries)) {
    Object.defineProperty(words, name, { get: () => (preferences().language === "ja" ? japanese : english) });
  }
  return words as { readonly [Name in keyof Entries]: Entries[Name][0] };
}

/** For a name that the server chose: one that we lack shows as it came. */
export function wordFor(words: object, name: string): string {
  return Object.hasOwn(words, name) ? String(Reflect.get(words, name)) : name;
}

export const common = defineWords({
  actions: ["Actions", "操作"],
  add: ["Add", "追加"],
  cancel: ["Cancel", "キャンセル"],
  close: ["Close", "閉じる"],
  create: ["Create", "作成"],
  save: ["Save", "保存"],
  run: ["Run", "実行"],
  downloadCsv: ["Download CSV", "CSV をダウンロード"],
  name: ["Name", "名前"],
  state: ["State", "状態"],
  started: ["Started", "開始"],
  duration: ["Duration", "所要時間"],
  parameters: ["Parameters", "パラメーター"],
  previous: ["Previous", "前へ"],
  next: ["Next", "次へ"],
  searchRows: ["Search rows", "行を検索"],
  noMatch: ["Nothing matches", "該当するものはありません"],
  noMatchHelp: ["Try another search or filter.", "検索語やフィルターを変えてみてください。"],
  home: ["Home", "ホーム"],
  jobs: ["Jobs", "ジョブ"],
  runs: ["Runs", "実行履歴"],
  runNumber: [(id: number) => `Run ${id}`, (id: number) => `実行 ${id}`],
  rowHistory: ["History by row", "行ごとの履歴"],
  sqlEditor: ["SQL editor", "SQL エディター"],
  tables: ["Control tables", "コントロールテーブル"],
  notebooks: ["Notebooks", "ノートブック"],
  team: ["Team", "チーム"],
  figure: ["A figure", "図"],
  html: ["HTML output", "HTML 出力"],
  newJob: ["New job", "ジョブを作成"],
});
