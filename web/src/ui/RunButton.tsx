import { Play, Square } from "lucide-react";
import { Button } from "./Button";
import { common } from "./words";

interface Props {
  label: string;
  isRunning: boolean;
  disabled?: boolean;
  onRun: () => void;
  onCancel: () => void;
}

/** It cancels what it has started, but the second click of a double click does nothing. */
export function RunButton({ label, isRunning, disabled, onRun, onCancel }: Props) {
  return (
    <Button
      look="primary"
      icon={isRunning ? Square : Play}
      writes
      disabled={disabled}
      onClick={({ detail }) => {
        if (detail <= 1) (isRunning ? onCancel : onRun)();
      }}
    >
      {isRunning ? common.cancel : label}
    </Button>
  );
}
