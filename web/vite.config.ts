import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

const ENTITIES = "decode-named-character-reference";

// The server sends these as they are, so it needs no compressor.
const gzipCopies: Plugin = {
  name: "gzip-copies",
  writeBundle({ dir = "" }, bundle) {
    for (const [name, file] of Object.entries(bundle)) {
      if (!/\.(js|css)$/.test(name)) continue;
      writeFileSync(join(dir, `${name}.gz`), gzipSync(file.type === "chunk" ? file.code : file.source));
    }
  },
};

export default defineConfig({
  plugins: [gzipCopies],
  // Markdown's decoder of entities has a build for browsers that sets innerHTML, which the policy refuses.
  resolve: { alias: { [ENTITIES]: fileURLToPath(import.meta.resolve(ENTITIES)) } },
  build: {
    outDir: "../build/web",
    emptyOutDir: true,
    assetsInlineLimit: 0, // The content security policy admits a data: address only for an image.
    license: { fileName: "licenses.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false, bundlerTimings: false } },
  },
});
