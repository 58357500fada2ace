import { useState } from "react";
import { blankParameters, type Parameters, type Settings } from "../api/jobs";
import { Button } from "../ui/Button";
import { Form } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/feedback";
import { filledIn, ValueInputs } from "../ui/ValueInputs";
import { t } from "./words";

interface Props {
  settings: Settings;
  onRun: (parameters: Parameters) => void;
  onClose: () => void;
}

export function RunWithDialog({ settings, onRun, onClose }: Props) {
  const [values, setValues] = useState(new Map<string, string>());
  const fields = (settings.parameters ?? []).map((each) => ({ name: each.name, placeholder: each.default }));
  const blank = blankParameters(settings, filledIn(values));
  const run = () => {
    onClose();
    onRun(filledIn(values));
  };
  return (
    <Dialog title={t.runWith} onClose={onClose}>
      <Form onSubmit={run}>
        <ValueInputs fields={fields} values={values} onChange={setValues} />
        <p className="help">{t.blankIsDefault}</p>
        {blank.length > 0 && <Notice tone="warn">{t.blankValues(blank)}</Notice>}
        <Button type="submit" look="primary">
          {t.runNow}
        </Button>
      </Form>
    </Dialog>
  );
}
