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
  apply: ["Apply", "適用"],
  cancel: ["Cancel", "キャンセル"],
  close: ["Close", "閉じる"],
  create: ["Create", "作成"],
  save: ["Save", "保存"],
  run: ["Run", "実行"],
  downloadCsv: ["Download CSV", "CSV をダウンロード"],
  name: ["Name", "名前"],
  folder: ["Folder", "フォルダー"],
  move: ["Rename or move", "名前の変更・移動"],
  viewOnly: ["You can view this, but not run or change it.", "閲覧のみ可能です。実行や変更はできません。"],
  runOnly: ["You can run this, but not change it.", "実行はできますが、変更はできません。"],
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
  catalog: ["Catalog", "カタログ"],
  team: ["Team", "チーム"],
  figure: ["A figure", "図"],
  html: ["HTML output", "HTML 出力"],
  newJob: ["New job", "ジョブを作成"],
});

export const drafts = defineWords({
  unsaved: ["Unsaved changes", "未保存の変更があります"],
  discard: ["Discard", "破棄"],
  sure: ["Discard your unsaved changes?", "未保存の変更を破棄しますか？"],
  compare: ["Compare", "比較"],
  changedElsewhere: ["Changed elsewhere", "別の場所で変更されています"],
  changedHelp: [
    "Another version was saved after you began editing, so yours is not saved. If you keep yours, your next save replaces the other.",
    "編集を始めた後に別の内容が保存されたため、あなたの変更は保存されていません。自分の内容を残すと、次の保存で置き換えます。",
  ],
  editedInTab: ["Also edited in another tab", "別のタブでも編集されています"],
  editedHelp: [
    "Another tab of this browser has different unsaved changes.",
    "このブラウザーの別のタブに、異なる未保存の変更があります。",
  ],
  mine: ["Your version", "自分の内容"],
  savedVersion: ["The saved version", "保存されている内容"],
  tabVersion: ["The other tab's version", "別のタブの内容"],
  keepMine: ["Keep mine", "自分の内容を残す"],
  takeTheirs: ["Discard mine and take the other", "自分の内容を破棄してもう一方を使う"],
});
