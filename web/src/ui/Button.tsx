import type { LucideIcon } from "lucide-react";
import { type ComponentProps, use } from "react";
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
  return (
    <button
      type="button"
      className={`button ${look} ${children ? "" : "icon-only"}`}
      aria-label={label}
      title={label}
      aria-disabled={busy}
      disabled={disabled || (writes && read_only)}
      {...rest}
      onClick={busy ? (event) => event.preventDefault() : rest.onClick}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
