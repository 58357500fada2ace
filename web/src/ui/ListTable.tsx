import type { ReactNode } from "react";
import { common } from "./words";

/** A table whose rows each end in a cell of buttons. */
export function ListTable({ headings, children }: { headings: string[]; children: ReactNode }) {
  return (
    <div className="wide-table">
      <table className="roomy list-table">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
            <th>
              <span className="unseen">{common.actions}</span>
            </th>
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
