import type { Principal } from "../api/team";
import { kinds, t } from "./words";

interface Props {
  label: string;
  /** What no choice means. Without it, one is required. */
  unset?: string;
  among: Principal[];
  value?: Principal;
  onChange: (chosen?: Principal) => void;
}

export function PrincipalField({ label, unset, among, value, onChange }: Props) {
  return (
    <label className="field">
      <span>{label}</span>
      <select
        required={unset === undefined}
        aria-label={label}
        value={value?.id ?? ""}
        onChange={({ target }) => onChange(among.find(({ id }) => id === target.value))}
      >
        <option value="">{unset ?? t.chooseOne}</option>
        {[...Map.groupBy(among, ({ kind }) => kind)].map(([kind, principals]) => (
          <optgroup key={kind} label={kinds[kind]}>
            {principals.map((each) => (
              <option key={each.id} value={each.id}>
                {each.label}
              </option>
            ))}
          </optgroup>
        ))}
      </select>
    </label>
  );
}
