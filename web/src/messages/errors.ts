import type { Catalog, Pattern } from "./pattern";

const missingObject: Pattern[] = [
  ["The table or view {0} cannot be found.", "テーブルまたはビュー {0} が見つかりません。"],
  ["The schema {0} cannot be found.", "スキーマ {0} が見つかりません。"],
  ["The catalog {0} cannot be found.", "カタログ {0} が見つかりません。"],
  ["There is no schema {0}. Did you mean {1}?", "スキーマ {0} がありません。{1} の間違いではありませんか？"],
  ["There is no catalog {0}. Did you mean {1}?", "カタログ {0} がありません。{1} の間違いではありませんか？"],
  ["There is no schema {0}.", "スキーマ {0} がありません。"],
  ["There is no catalog {0}.", "カタログ {0} がありません。"],
];

const badCast: Pattern[] = [
  [
    "The {0} value {1} cannot be cast to {2}, because it is malformed.",
    "{0} の値 {1} は形式が正しくないため、{2} に変換できません。",
  ],
  [
    "The {0} value {1} cannot be cast to {2}, because it is out of range.",
    "{0} の値 {1} は範囲外のため、{2} に変換できません。",
  ],
  [
    "Correct the value, or use try_cast to get NULL instead.",
    "値を修正するか、try_cast を使って NULL にしてください。",
  ],
];

const byZero: Pattern[] = [
  ["Division by zero.", "0 で除算しました。"],
  ["Use try_divide or try_mod to get NULL instead.", "NULL にするには try_divide か try_mod を使ってください。"],
];

const denied: Pattern[] = [
  ["Insufficient privileges: {0}", "権限が不足しています。[0]"],
  ["User does not have {0} on {1}.", "{1} に対する {0} 権限がありません。"],
  ["User {0} does not have {1} on {2}.", "ユーザー {0} には、{2} に対する {1} 権限がありません。"],
  ["Only an administrator may {0}.", "この操作（{0}）は管理者だけが行えます。"],
  ["The run acts as {0}, who is not active.", "実行ユーザー {0} は無効になっています。"],
  ["The run acts as {0}. Only {1}.", "実行ユーザー {0} は管理者ではありません（Only {1}）。"],
  ["The catalog {0} is read-only.", "カタログ {0} は読み取り専用です。"],
  ["this needs CAN_READ on the workspace folder of '{0}'", "「{0}」のフォルダーに対する CAN_READ 権限が必要です。"],
];

/** The common reasons for which a statement or an attempt fails. */
export const errors: Catalog = {
  TABLE_OR_VIEW_NOT_FOUND: missingObject,
  SCHEMA_NOT_FOUND: missingObject,
  NO_SUCH_CATALOG_EXCEPTION: missingObject,
  TABLE_OR_VIEW_ALREADY_EXISTS: [["{0} already exists.", "{0} はすでに存在します。"]],
  SCHEMA_ALREADY_EXISTS: [["{0} already exists.", "{0} はすでに存在します。"]],
  UNRESOLVED_COLUMN: [
    ["There is no column, variable or parameter named {0}.", "{0} という列、変数、パラメーターはありません。"],
    ["The columns are: {0}.", "使える列: {0}"],
  ],
  UNRESOLVED_ROUTINE: [["The function {0} does not exist.", "関数 {0} は存在しません。"]],
  PARSE_SYNTAX_ERROR: [
    ["Syntax error at {0}: expected {1}.", "[0] の位置に構文エラーがあります。必要なもの: [1]"],
    ["Syntax error at {0}.", "[0] の位置に構文エラーがあります。"],
    ["The quote that opens here is never closed.", "ここで始まる引用符が閉じられていません。"],
    ["Only one statement can be given here.", "ここに書ける文は 1 つだけです。"],
    [
      "A parameter is a value. To use it as a name, write IDENTIFIER(:name).",
      "パラメーターは値です。名前として使うには IDENTIFIER(:name) と書いてください。",
    ],
    ["the end of the statement", "文の終わり"],
    ["an expression", "式"],
    ["a statement", "文"],
    ["a name", "名前"],
  ],
  CAST_INVALID_INPUT: badCast,
  CAST_OVERFLOW: badCast,
  NUMERIC_VALUE_OUT_OF_RANGE: badCast,
  DIVIDE_BY_ZERO: byZero,
  REMAINDER_BY_ZERO: byZero,
  UNBOUND_SQL_PARAMETER: [
    ["Found the unbound parameter: {0}.", "パラメーター {0} に値が渡されていません。"],
    ["No parameter was given.", "パラメーターは 1 つも渡されていません。"],
    ["The parameters given are: {0}.", "渡されたパラメーター: {0}"],
  ],
  InputWidgetNotDefined: [
    ["No input widget named {0} is defined", "ウィジェット {0} は定義されていません。"],
    [
      "pass it in the task's base_parameters, or declare it with dbutils.widgets.text",
      "タスクのパラメーターで渡すか、dbutils.widgets.text で宣言してください。",
    ],
  ],
  PYTHON_ERROR: [
    ["ZeroDivisionError: division by zero", "ZeroDivisionError: 0 で除算しました。"],
    ["NameError: name {0} is not defined", "NameError: 名前 {0} は定義されていません。"],
    ["ModuleNotFoundError: No module named {0}", "ModuleNotFoundError: モジュール {0} が見つかりません。"],
    ["SyntaxError: invalid syntax", "SyntaxError: 構文が正しくありません。"],
  ],
  UNRESOLVED_REFERENCE: [
    ["{0} has no value: {1}", "{0} に値がありません。[1]"],
    ["the row has no column '{0}'; its columns are {1}", "行に列「{0}」がありません。ある列: {1}"],
    ["the item has no key '{0}'; its keys are {1}", "項目にキー「{0}」がありません。あるキー: {1}"],
    ["the item {0} is not an object", "項目 {0} はオブジェクトではありません。"],
    ["task '{0}' set no value '{1}'", "タスク「{0}」は値「{1}」を設定していません。"],
    ["task '{0}' did not succeed", "タスク「{0}」は成功していません。"],
    ["task '{0}' returned no rows", "タスク「{0}」は行を返しませんでした。"],
    ["task '{0}' has not ended", "タスク「{0}」はまだ終了していません。"],
  ],
  INSUFFICIENT_PERMISSIONS: denied,
  PERMISSION_DENIED: denied,
  CANCELED: [
    ["The statement was stopped.", "文の実行を停止しました。"],
    ["the attempt was stopped", "試行を停止しました。"],
    ["the run has stopped", "実行は停止しています。"],
  ],
};
