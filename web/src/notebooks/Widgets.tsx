import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type Cell, findWidgets } from "../api/workspace";
import { useSettled } from "../ui/hooks";
import { ValueInputs } from "../ui/ValueInputs";
import { t } from "./words";

interface Props {
  language: string;
  cells: Cell[];
  values: Map<string, string>;
  onChange: (values: Map<string, string>) => void;
}

export function Widgets({ language, cells, values, onChange }: Props) {
  const settledCells = useSettled(cells);
  const found = useQuery({
    queryKey: ["widgets", language, settledCells],
    queryFn: () => findWidgets(language, settledCells),
    placeholderData: keepPreviousData,
  });
  const fields = found.data?.widgets.map(({ name, has_default, default: text }) => ({
    name,
    placeholder: text !== undefined ? t.defaultIs(text || '""') : has_default ? t.byDefault : t.noDefault,
  }));
  if (!fields?.length) return null;
  return (
    <section className="card padded stack widgets" aria-label={t.widgets}>
      <ValueInputs fields={fields} values={values} onChange={onChange} />
      <p className="help">{t.widgetsHelp}</p>
    </section>
  );
}
