import { defineWords } from "../ui/words";

export const t = defineWords({
  permissions: ["Permissions", "権限"],
  permissionsOf: [(name: string) => `Permissions of ${name}`, (name: string) => `${name} の権限`],
  who: ["Who", "対象"],
  chooseOne: ["Choose one", "選択してください"],
  level: ["Permission", "権限"],
  levelOf: [(name: string) => `Permission of ${name}`, (name: string) => `${name} の権限`],
  remove: [(name: string) => `Remove ${name}`, (name: string) => `${name} を外す`],
  inherited: ["Inherited", "継承"],
  jobs: [
    "A run acts as the job's own identity, whoever starts it.",
    "誰が開始しても、実行はジョブの実行ユーザーの権限で行われます。",
  ],
  directories: ["These reach everything inside the folder.", "フォルダー内のすべてに適用されます。"],
  queries: [
    "These cover the query. The tables that it reads have grants of their own.",
    "クエリに対する権限です。読み取るテーブルには、別に権限の付与が必要です。",
  ],
  grants: ["Grants", "権限の付与"],
  grantsOn: [(table: string) => `Grants on ${table}`, (table: string) => `${table} に付与された権限`],
  grantsHelp: [
    "Reading rows needs SELECT, and changing them MODIFY too. The table's owner needs no grant on it.",
    "行の読み取りには SELECT が、変更にはさらに MODIFY が必要です。テーブルの所有者への付与は不要です。",
  ],
  noGrants: ["No grants to show.", "表示できる権限はありません。"],
  privilege: ["Privilege", "権限"],
  privileges: ["Privileges", "付与する権限"],
  grantedOn: ["Granted on", "付与先"],
  thisTable: ["This table", "このテーブル"],
  withWay: [
    "Also grant USE CATALOG and USE SCHEMA, which are needed to reach the table",
    "テーブルへのアクセスに必要な USE CATALOG と USE SCHEMA も付与する",
  ],
  grant: ["Grant", "付与"],
  revoke: ["Revoke", "取り消す"],
});

export const kinds = defineWords({
  Users: ["Users", "ユーザー"],
  Groups: ["Groups", "グループ"],
  ServicePrincipals: ["Service principals", "サービスプリンシパル"],
});

export const levels = defineWords({
  CAN_VIEW: ["Can view", "閲覧可能"],
  CAN_READ: ["Can view", "閲覧可能"],
  CAN_RUN: ["Can run", "実行可能"],
  CAN_MANAGE_RUN: ["Can manage runs", "実行を管理可能"],
  CAN_EDIT: ["Can edit", "編集可能"],
  CAN_MANAGE: ["Can manage", "管理可能"],
  IS_OWNER: ["Is owner", "所有者"],
});
