import { defineWords } from "../ui/words";

export const t = defineWords({
  search: ["Search tables and columns", "テーブルと列を検索"],
  schemas: ["Schemas", "スキーマ"],
  tables: ["Tables", "テーブル"],
  columns: ["Columns", "列"],
  sample: ["Sample", "サンプル"],
  history: ["History", "履歴"],
  grants: ["Grants", "権限の付与"],
  type: ["Type", "型"],
  nullable: ["Allows NULL", "NULL 許可"],
  yes: ["Yes", "はい"],
  no: ["No", "いいえ"],
  editRows: ["Edit rows", "行を編集"],
  empty: ["Nothing here yet", "まだ何もありません"],
  missing: ["This does not exist, or you may not see it", "存在しないか、閲覧する権限がありません"],
  noHistory: ["There is no history to show", "表示できる履歴はありません"],
  needsFullToken: ["A read-only token cannot read this", "読み取り専用トークンでは表示できません"],
});
