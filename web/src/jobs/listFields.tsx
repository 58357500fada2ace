import { Plus, X } from "lucide-react";
import { useState } from "react";
import type { Parameters } from "../api/jobs";
import { Button } from "../ui/Button";
import { common } from "../ui/words";
import { Field, ReferenceInput } from "./fields";
import { t } from "./words";

type Pair = [key: string, value: string];

interface Props<Value> {
  label: string;
  path: string;
  help?: string;
  value: Value;
  onChange: (value: Value) => void;
}

export function PairsField({ value: pairs, onChange, ...field }: Props<Pair[]>) {
  const [focusAt, setFocusAt] = useState<number>();
  const repeated = pairs.find(([key], at) => key !== "" && pairs.findIndex(([other]) => other === key) < at);
  const blank = pairs.filter(([key, value]) => key !== "" && value === "").map(([key]) => key);
  const add = () => {
    setFocusAt(pairs.length);
    onChange([...pairs, ["", ""]]);
  };
  return (
    <Field {...field}>
      {pairs.map(([key, value], at) => (
        <div key={at} className="pair">
          <input
            className="mono"
            aria-label={`${t.key} ${at + 1}`}
            placeholder={t.key}
            autoFocus={at === focusAt}
            value={key}
            onChange={(event) => onChange(pairs.with(at, [event.target.value, value]))}
          />
          <ReferenceInput
            label={`${t.value} ${at + 1}`}
            value={value}
            onChange={(text) => onChange(pairs.with(at, [key, text]))}
          />
          <Button look="quiet" icon={X} label={t.remove} onClick={() => onChange(pairs.toSpliced(at, 1))} />
        </div>
      ))}
      {repeated && <p className="problem warn">{t.repeatedKey(repeated[0])}</p>}
      {blank.length > 0 && <p className="problem warn">{t.blankValues(blank)}</p>}
      <div>
        <Button icon={Plus} onClick={add}>
          {common.add}
        </Button>
      </div>
    </Field>
  );
}

function toParameters(pairs: Pair[]): Parameters {
  return Object.fromEntries(pairs.filter(([key, value]) => key !== "" || value !== ""));
}

// While they are typed, keys may be empty or repeat, which an object cannot hold.
export function ParametersField({ path, value = {}, onChange }: Omit<Props<Parameters | undefined>, "label">) {
  const [typed, setTyped] = useState<Pair[]>();
  const isCurrent = typed && JSON.stringify(toParameters(typed)) === JSON.stringify(value);
  return (
    <PairsField
      label={common.parameters}
      path={path}
      value={isCurrent ? typed : Object.entries(value)}
      onChange={(pairs) => {
        setTyped(pairs);
        onChange(toParameters(pairs));
      }}
    />
  );
}

export function ArgumentsField({ path, value = [], onChange }: Omit<Props<string[] | undefined>, "label">) {
  return (
    <Field label={t.arguments} path={path}>
      {value.map((argument, at) => (
        <div key={at} className="pair">
          <ReferenceInput
            label={`${t.argument} ${at + 1}`}
            value={argument}
            onChange={(text) => onChange(value.with(at, text))}
          />
          <Button look="quiet" icon={X} label={t.remove} onClick={() => onChange(value.toSpliced(at, 1))} />
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => onChange([...value, ""])}>
          {common.add}
        </Button>
      </div>
    </Field>
  );
}
