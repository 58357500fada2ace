import { EMBEDDED, useWarehouses } from "../api/sql";
import { useSession } from "../shell/session";
import { useAddress } from "../ui/hooks";
import { t } from "./words";

/** The id of the warehouse that the editor works on. */
export function useChosenWarehouse(): string {
  return useAddress()[0]("warehouse") || EMBEDDED;
}

/** Shown only where there is a cluster to choose, and only administrators may use one. */
export function WarehousePicker() {
  const [, change] = useAddress();
  const { is_admin } = useSession();
  const chosen = useChosenWarehouse();
  const clusters = useWarehouses().data?.filter(({ address }) => address !== undefined) ?? [];
  if (!is_admin || clusters.length === 0) return null;
  return (
    <select
      aria-label={t.warehouse}
      value={chosen}
      onChange={({ target }) => change({ warehouse: target.value === EMBEDDED ? "" : target.value })}
    >
      <option value={EMBEDDED}>{t.embedded}</option>
      {clusters.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
