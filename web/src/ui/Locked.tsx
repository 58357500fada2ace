import { createContext, type ReactNode } from "react";

export const IsLocked = createContext(false);

/** Makes a form one that can only be read: its fields take nothing, and its buttons are left out. */
export function Locked({ when, children }: { when: boolean; children: ReactNode }) {
  return (
    <fieldset className="lockable" disabled={when}>
      <IsLocked value={when}>{children}</IsLocked>
    </fieldset>
  );
}
