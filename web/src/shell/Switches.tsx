import { Languages, Moon, Sun } from "lucide-react";
import { Button } from "../ui/Button";
import { prefer, usePreferences } from "./preferences";
import { t } from "./words";

export function Switches() {
  const { language, theme } = usePreferences();
  const otherLanguage = language === "ja" ? "en" : "ja";
  const otherTheme = theme === "dark" ? "light" : "dark";
  return (
    <>
      <Button look="quiet" icon={Languages} lang={otherLanguage} onClick={() => prefer("language", otherLanguage)}>
        {t.otherLanguage}
      </Button>
      <Button
        look="quiet"
        icon={theme === "dark" ? Sun : Moon}
        label={t[otherTheme]}
        onClick={() => prefer("theme", otherTheme)}
      />
    </>
  );
}
