import { useSyncExternalStore } from "react";

interface Preferences {
  language: "en" | "ja";
  theme: "light" | "dark";
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();
let current = apply();

// What the user has chosen, or else what the browser prefers.
function apply(): Preferences {
  const language = localStorage.getItem("language") ?? navigator.languages.find((tag) => /^(en|ja)\b/.test(tag));
  const theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  const chosen: Preferences = {
    language: language?.startsWith("ja") ? "ja" : "en",
    theme: theme === "dark" ? "dark" : "light",
  };
  document.documentElement.lang = chosen.language;
  document.documentElement.dataset.theme = chosen.theme;
  return chosen;
}

function update() {
  current = apply();
  for (const listener of listeners) listener();
}
prefersDark.addEventListener("change", update);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function preferences(): Preferences {
  return current;
}

export function prefer<Name extends keyof Preferences>(name: Name, value: Preferences[Name]) {
  localStorage.setItem(name, value);
  update();
}

/** The root calls this, so a change draws every page again. */
export function usePreferences(): Preferences {
  return useSyncExternalStore(subscribe, preferences);
}
