import {
  Box,
  Braces,
  FileCode2,
  GitFork,
  type LucideIcon,
  NotebookText,
  Repeat,
  SquareTerminal,
  Workflow,
} from "lucide-react";
import { type Task, type TaskType, typeOf } from "../api/jobs";
import { defineWords } from "../ui/words";

export const typeNames = defineWords({
  sql_task: ["SQL query", "SQL クエリ"],
  notebook_task: ["Notebook", "ノートブック"],
  for_each_task: ["For each", "For each"],
  condition_task: ["If/else", "条件分岐"],
  run_job_task: ["Run job", "ジョブの実行"],
  spark_python_task: ["Python script", "Python スクリプト"],
  python_wheel_task: ["Python wheel", "Python wheel"],
  other: ["Another type", "その他の種類"],
});

export const typeIcons: Record<TaskType | "other", LucideIcon> = {
  sql_task: SquareTerminal,
  notebook_task: NotebookText,
  for_each_task: Repeat,
  condition_task: GitFork,
  run_job_task: Workflow,
  spark_python_task: FileCode2,
  python_wheel_task: Box,
  other: Braces,
};

export function lookOf(task: Task) {
  const type = typeOf(task) ?? "other";
  return { name: typeNames[type], Icon: typeIcons[type] };
}
