import { defineWords } from "../ui/words";

export const t = defineWords({
  intro: [
    "Any table of yours can drive a job. Change its rows here, and the next run picks them up.",
    "どのテーブルもジョブの入力にできます。ここで行を変更すると、次回の実行に反映されます。",
  ],
  searchTables: ["Search tables", "テーブルを検索"],
  schema: ["Schema", "スキーマ"],
  columns: ["Columns", "列"],
  noTables: ["No tables yet", "テーブルがまだありません"],
  noTablesHelp: [
    "Create one in the SQL editor, and its rows can be edited here.",
    "SQL エディターで作成すると、ここで行を編集できます。",
  ],
  addRow: ["Add row", "行を追加"],
  editRow: ["Edit row", "行を編集"],
  deleteRow: ["Delete row", "行を削除"],
  sureDelete: [(row: string) => `Delete this row?\n${row}`, (row: string) => `この行を削除しますか？\n${row}`],
  sureDeleteCopy: [
    (row: string) => `Delete one of these equal rows? The others stay.\n${row}`,
    (row: string) => `同じ内容の行のうち 1 行を削除しますか？ほかの行は残ります。\n${row}`,
  ],
  copy: [
    (number: number, count: number) => `Duplicate ${number} of ${count}`,
    (number: number, count: number) => `重複 ${number}/${count}`,
  ],
  copyHelp: [
    "A loop runs each of these equal rows. Editing or deleting one leaves the others.",
    "ループは同じ内容の行をそれぞれ実行します。1 行を編集・削除しても、ほかの行は変わりません。",
  ],
  blankRow: ["A row needs a value in at least one column.", "少なくとも 1 つの列に値を入力してください。"],
  noRows: ["This table has no rows", "このテーブルには行がありません"],
  setNull: [(column: string) => `Set ${column} to NULL`, (column: string) => `${column} を NULL にする`],
  changed: [
    "That row was changed or deleted elsewhere, so nothing was written. The table now shows its current rows.",
    "その行は別の場所で変更または削除されたため、書き込みませんでした。表には現在の行を表示しています。",
  ],
  yours: [(row: string) => `You had typed: ${row}`, (row: string) => `入力した内容: ${row}`],
  cut: [
    (count: number) => `These are the first ${count} rows. Search to find the others.`,
    (count: number) => `先頭の ${count} 行です。ほかの行は検索で探せます。`,
  ],
  readOnly: ["This table is read-only.", "このテーブルは読み取り専用です。"],
});
