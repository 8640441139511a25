// Bundles each folder's index.js with its libraries, and writes their licences beside the bundle.
// The results are committed, so that installing radnest needs no Node. `node build.js viewer` builds only that one.

import { build } from "esbuild";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const BUILT = "../helpers/radnest/app/widgets/built";

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const kept = `licences/${name.replace("@", "").replace("/", "-")}.txt`; // For packages that ship without theirs.
  return `${name} ${version} (${license})\n\n${readFileSync(file ? `${folder}/${file}` : kept, "utf8").trim()}\n`;
}

async function bundle(name) {
  const { metafile } = await build({
    entryPoints: [`${name}/index.js`],
    outfile: `${BUILT}/${name}.js`,
    bundle: true,
    minify: true,
    alias: { zarrita: "./viewer/no_zarr.cjs" },
    format: "esm",
    legalComments: "none",
    metafile: true,
    banner: { js: `// Built from browser/${name} by "make browser". The licences are in ${name}.licences.txt.` },
  });
  const inputs = Object.entries(Object.values(metafile.outputs)[0].inputs);
  const used = inputs.filter(([, input]) => input.bytesInOutput > 0).map(([path]) => path);
  const folders = used.map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]).filter(Boolean);
  writeFileSync(`${BUILT}/${name}.licences.txt`, [...new Set(folders)].sort().map(licenceOf).join("\n\n"));
}

const asked = process.argv.slice(2);
const all = readdirSync(".").filter((entry) => existsSync(`${entry}/index.js`));
for (const name of asked.length ? asked : all) await bundle(name);
