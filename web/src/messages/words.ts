import { defineWords } from "../ui/words";

export const t = defineWords({
  original: ["Original", "英語の原文"],
  place: [
    (line: string, column: string) => `Line ${line}, column ${column}`,
    (line: string, column: string) => `${line} 行目、${column} 文字目`,
  ],
});
