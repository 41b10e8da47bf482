// Builds the Owlbear Rodeo extension into owlbear/dist, or into the folder that is named.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const clients = fileURLToPath(new URL("..", import.meta.url));
const folder = process.argv[2] ? resolve(process.env.INIT_CWD ?? "", process.argv[2]) : join(clients, "owlbear/dist");
const read = (...path) => readFileSync(join(clients, ...path), "utf8");
const common = { absWorkingDir: clients, bundle: true, minify: true, logLevel: "warning" };

const { metafile } = await build({
  ...common,
  entryPoints: { popover: "owlbear/popover/main.js", background: "owlbear/background/main.js" },
  outdir: folder,
  format: "esm",
  metafile: true,
});

const contents = '@import "./table/styles/index.css"; @import "./owlbear/popover/style.css";';
await build({
  ...common,
  stdin: { contents, loader: "css", resolveDir: clients },
  outfile: join(folder, "popover.css"),
});

for (const name of ["manifest.json", "popover.html", "background.html"]) {
  cpSync(join(clients, "owlbear", name), join(folder, name));
}
cpSync(join(clients, "table/icon.svg"), join(folder, "table/icon.svg"));

// The bundled packages' licences must be distributed with them.
const packages = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@.+?\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(packages)].sort().map((path) => {
  const file = readdirSync(join(clients, path)).find((name) => /^licen[cs]e/i.test(name));
  return `==== ${JSON.parse(read(path, "package.json")).name}\n\n${read(path, file)}`;
});
writeFileSync(join(folder, "licenses.txt"), licences.join("\n"));
if (!process.argv[2]) console.log(`Serve it with: boonbane serve --owlbear-dir ${folder}`);
