import { defineWords } from "../ui/words";

export const t = defineWords({
  skip: ["Skip to the content", "本文へ移動"],
  sections: ["Sections", "メニュー"],
  dark: ["Use the dark theme", "ダークテーマにする"],
  light: ["Use the light theme", "ライトテーマにする"],
  otherLanguage: ["日本語", "English"],
  signIn: ["Sign in", "サインイン"],
  signInWithProvider: ["Sign in with your organisation", "組織のアカウントでサインイン"],
  signInFailed: [
    "The sign-in failed. The server's log says why.",
    "サインインに失敗しました。原因はサーバーのログに記録されています。",
  ],
  unknownUser: [
    "You are no user of this server yet. Ask an administrator to add you.",
    "このサーバーのユーザーとして登録されていません。管理者に追加を依頼してください。",
  ],
  signedInAs: ["Signed in as", "サインイン中:"],
  signOut: ["Sign out", "サインアウト"],
  token: ["Token", "トークン"],
  tokenHelp: [
    "The server printed a token when it first started. This command makes another:",
    "トークンはサーバーの初回起動時に表示されます。次のコマンドで新しく作ることもできます。",
  ],
  wrongToken: ["That token is wrong, or has been revoked.", "トークンが正しくないか、無効になっています。"],
  readOnly: ["Read-only token", "読み取り専用トークン"],
  away: [
    "The server is not answering. This page will catch up as soon as it does.",
    "サーバーが応答していません。復帰すると自動で更新されます。",
  ],
  noPage: ["There is no page at this address", "このアドレスにページはありません"],
  broken: ["This page could not be shown", "ページを表示できませんでした"],
  reload: ["Reload", "再読み込み"],
});
