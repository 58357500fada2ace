import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type MouseEvent, use } from "react";
import { useSession } from "../shell/session";
import { IsLocked } from "./Locked";

interface Props extends ComponentProps<"button"> {
  look?: "primary" | "plain" | "quiet";
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** It needs a full token. */
  writes?: boolean;
  /** Unlike a disabled button, a busy one keeps the focus. */
  busy?: boolean;
}

export function Button({ look = "plain", icon: Icon, label, writes, busy, disabled, children, ...rest }: Props) {
  const { read_only } = useSession();
  if (use(IsLocked)) return null;
  // The second click of a double click would repeat the action, or land on whatever the first one brought up.
  const isRepeat = (event: MouseEvent) => event.detail > 1 && (writes || look === "primary");
  return (
    <button
      type="button"
      className={`button ${look} ${children ? "" : "icon-only"}`}
      aria-label={label}
      title={label}
      aria-disabled={busy}
      disabled={disabled || (writes && read_only)}
      {...rest}
      onClick={(event) => (busy || isRepeat(event) ? event.preventDefault() : rest.onClick?.(event))}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
