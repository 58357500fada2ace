import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.ROWCALL_CHROMIUM ?? onPath.find((file) => existsSync(file));
  if (found !== undefined) return found;
  throw new Error(
    "Chromium is not on PATH. Install it (on Debian: apt-get install chromium), or set ROWCALL_CHROMIUM to its path.",
  );
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"], timeout: 0 });
}
