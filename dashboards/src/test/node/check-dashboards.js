// Type-checks dashboards against Grafana's schema: node check-dashboards.js FILE...
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const PANELS = { barchart: 'BarChart', stat: 'Stat', table: 'Table', timeseries: 'TimeSeries', xychart: 'XYChart' };
// The ids under which a table hides a column are no keys of the schema. check-displays.js checks them.
const HIDING = ['custom.hidden', 'custom.hideFrom.viz'];

// Only an object literal is checked for unknown keys, and JSON has strings where the schema has enums.
const lines = [
  `import type { Dashboard } from '@grafana/schema';`,
  'type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;',
  ...Object.entries(PANELS).map(([type, name]) =>
    `import type * as ${type} from '@grafana/schema/dist/esm/raw/composable/${type}/panelcfg/x/${name}PanelCfg_types.gen';`),
];
const origins = new Map();

function expect(origin, type, value) {
  origins.set(lines.length, origin);
  lines.push(`const value${lines.length}: ${type} = ${JSON.stringify(value)};`);
}

for (const file of process.argv.slice(2)) {
  const dashboard = JSON.parse(readFileSync(file, 'utf8'));
  // An annotation's query belongs to its data source, which the schema does not describe.
  dashboard.annotations?.list.forEach((annotation) => delete annotation.target);
  expect(file, 'Json<Dashboard>', dashboard);
  for (const { title, type, options, fieldConfig } of dashboard.panels) {
    expect(`${file}, ${title}`, `Json<${type}.Options>`, options);
    const overridden = fieldConfig.overrides.flatMap((override) => override.properties)
      .filter(({ id }) => id.startsWith('custom.') && !HIDING.includes(id))
      .map(({ id, value }) => ({ [id.slice('custom.'.length)]: value }));
    for (const custom of [fieldConfig.defaults.custom, ...overridden].filter(Boolean)) {
      expect(`${file}, ${title}`, `Partial<Json<${type}.FieldConfig>>`, custom);
    }
  }
}

const source = fileURLToPath(new URL('dashboards.ts', import.meta.url));
const settings = {
  strict: true, skipLibCheck: true, noEmit: true, types: [],
  target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const host = ts.createCompilerHost(settings);
const { readFile } = host;
host.readFile = (path) => (path === source ? lines.join('\n') : readFile(path));
const faults = ts.getPreEmitDiagnostics(ts.createProgram([source], settings, host));
for (const { file, start, messageText } of faults) {
  const origin = origins.get(file?.getLineAndCharacterOfPosition(start).line) ?? 'the schema';
  console.log(`${origin}: ${ts.flattenDiagnosticMessageText(messageText, ' ').slice(-400)}`);
}
process.exit(faults.length === 0 ? 0 : 1);
