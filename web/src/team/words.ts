import { defineWords } from "../ui/words";

export const t = defineWords({
  audit: ["Audit log", "監査ログ"],
  tokens: ["Tokens", "トークン"],
  yourTokens: ["Your tokens", "自分のトークン"],
  role: ["Role", "ロール"],
  admin: ["Administrator", "管理者"],
  member: ["Member", "メンバー"],
  active: ["Active", "有効"],
  inactive: ["Deactivated", "無効"],
  applicationId: ["Application id", "アプリケーション ID"],
  makeAdmin: ["Make administrator", "管理者にする"],
  unmakeAdmin: ["Remove from admins", "管理者から外す"],
  activate: ["Activate", "有効にする"],
  deactivate: ["Deactivate", "無効にする"],
  delete: [(name: string) => `Delete ${name}`, (name: string) => `${name} を削除`],
  sureDelete: [
    (name: string) => `Delete ${name}? Its access ends, and does not come back if the name is used again.`,
    (name: string) => `${name} を削除しますか？アクセス権は失われ、同じ名前で作り直しても戻りません。`,
  ],
  noneYet: ["None yet", "まだありません"],
  members: ["Members", "メンバー"],
  membersOf: [(group: string) => `Members of ${group}`, (group: string) => `${group} のメンバー`],
  editMembers: ["Edit members", "メンバーを編集"],
  newMember: ["New member", "追加するメンバー"],
  removeMember: [(name: string) => `Remove ${name}`, (name: string) => `${name} を外す`],
  everyone: ["Everyone", "全員"],
  newToken: ["New token", "トークンを作成"],
  tokensHelp: [
    "A token signs in to this page, the SDK or the command line, with its holder's rights.",
    "トークンを使うと、その持ち主の権限でこの画面、SDK、コマンドラインにサインインできます。",
  ],
  holder: ["Holder", "持ち主"],
  comment: ["Comment", "コメント"],
  created: ["Created", "作成日時"],
  expires: ["Expires", "有効期限"],
  days: [(days: number) => `In ${days} days`, (days: number) => `${days} 日後`],
  never: ["Never", "無期限"],
  scope: ["Access", "アクセス"],
  full: ["Full", "フル"],
  readOnly: ["Read-only", "読み取り専用"],
  token: ["Token", "トークン"],
  shownOnce: ["Copy it now. It cannot be shown again.", "今すぐコピーしてください。再表示はできません。"],
  revoke: ["Revoke", "無効にする"],
  sureRevoke: [
    "Revoke this token? Whoever uses it is signed out at once.",
    "このトークンを無効にしますか？使用中の人はすぐにサインアウトされます。",
  ],
});

export const newOf = defineWords({
  Users: ["New user", "ユーザーを作成"],
  Groups: ["New group", "グループを作成"],
  ServicePrincipals: ["New service principal", "サービスプリンシパルを作成"],
});

export const helpOf = defineWords({
  Users: ["A user signs in with a token that you make here.", "ユーザーは、ここで作成したトークンでサインインします。"],
  Groups: [
    "What is granted to a group is granted to all its members.",
    "グループに付与した権限は、すべてのメンバーに適用されます。",
  ],
  ServicePrincipals: [
    "An identity for a program or a job, which belongs to no person.",
    "個人に属さない、プログラムやジョブのための ID です。",
  ],
});
