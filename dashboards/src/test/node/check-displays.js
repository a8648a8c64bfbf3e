// Formats panels' query results with Grafana's own code, and prints what would mislead: node check-displays.js FILE
// FILE is a JSON list of {name, panel, rows}.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

// Its date formats ask the browser for a language.
globalThis.navigator ??= { languages: ['en-US'] };
// The package's ES modules load only through a bundler.
const grafana = createRequire(import.meta.url)('@grafana/data');

const theme = grafana.createTheme();
const replaceVariables = (text) => text;
const TIMES = ['time', 'ran at'];
const MONEY = /cost/;
const MASS = /co2e/i;
// A fault must not hide behind the sizes that the data happens to have.
const PROBES = [0.4, 27.9, 1234567.8];

// The panels register their options in Grafana itself, which is no package. Grafana skips any other id.
const STANDARD = ['unit', 'decimals', 'min', 'max', 'noValue', 'mappings', 'thresholds', 'color', 'links'];
const CHART = ['hideFrom', 'axisLabel', 'axisPlacement', 'drawStyle', 'fillOpacity', 'scaleDistribution'];
const TABLES = { older: ['width', 'wrapText', 'hidden'], newer: ['width', 'wrapText', 'hideFrom.viz'] };

function registry(custom) {
  const option = (id, path) =>
    ({ id, path, name: id, isCustom: id !== path, process: grafana.identityOverrideProcessor, shouldApply: () => true });
  return new grafana.FieldConfigOptionsRegistry(() =>
    [...STANDARD.map((id) => option(id, id)), ...custom.map((path) => option(`custom.${path}`, path))]);
}

function typeOf(name, values) {
  return TIMES.includes(name) ? 'time' : typeof (values.find((value) => value !== null) ?? 0);
}

// A time series stays long here. Grafana would give each metric a field with the same settings.
function configured({ panel, rows }, custom) {
  const fields = Object.keys(rows[0]).filter((name) => name !== 'metric').map((name) => {
    const values = rows.map((row) => row[name]);
    return { name, values, type: typeOf(name, values) };
  });
  return grafana.applyFieldOverrides({
    data: [grafana.createDataFrame({ fields })], fieldConfig: panel.fieldConfig, fieldConfigRegistry: registry(custom),
    replaceVariables, theme, timeZone: 'utc',
  })[0];
}

function* valueFaults(field, value) {
  const display = field.display(value);
  const shown = grafana.formattedValueToString(display);
  if (value === null) {
    if (/\d/.test(shown)) yield `shows NULL as "${shown}"`;
  } else if (field.type === 'string') {
    if (value !== '' && shown !== value) yield `shows the text "${value}" as "${shown}"`;
  } else if (field.type === 'number') {
    if (/NaN|Infinity|\$/.test(shown)) yield `shows ${value} as "${shown}"`;
    if (MONEY.test(field.name) && !(/^-?\d+\.\d{2,}$/.test(shown) && Math.abs(shown - value) < 0.00501)) {
      yield `loses the cents of ${value} in "${shown}"`;
    }
    if (MASS.test(field.name) && !shown.endsWith(' kg')) yield `shows ${value} kg as "${shown}"`;
    if (Math.abs(value) >= 0.005 && Number(display.text) === 0) yield `shows ${value} as "${shown}"`;
  }
}

function* fieldFaults(field) {
  const { unit, custom } = field.config;
  if (unit && !/^suffix:\S/.test(unit) && !(unit in grafana.getValueFormatterIndex())) yield `has the unit "${unit}"`;
  if (custom?.axisLabel?.includes('$')) yield `has the label "${custom.axisLabel}"`;
  const isFigure = field.type === 'number' && field.values.some((value) => value !== null);
  // Counts are whole numbers.
  const probes = isFigure ? PROBES.filter((probe) => probe > 1 || field.config.decimals !== 0) : [];
  for (const value of new Set([null, ...probes, ...field.values])) {
    const [fault] = valueFaults(field, value);
    if (fault) yield fault;
  }
}

function* panelFaults(answer) {
  const { panel } = answer;
  const kinds = panel.type === 'table' ? TABLES : { any: CHART };
  for (const { id } of panel.fieldConfig.overrides.flatMap((override) => override.properties)) {
    if (!Object.values(kinds).some((custom) => registry(custom).getIfExists(id))) yield `ignores the override ${id}`;
  }
  for (const [age, custom] of Object.entries(kinds)) {
    const frame = configured(answer, custom);
    for (const field of frame.fields) {
      const hidden = field.config.custom.hidden || field.config.custom.hideFrom?.viz;
      if (/^(from|to)_ms$/.test(field.name) && !hidden) yield `${field.name}: is not hidden in ${age} tables`;
      for (const fault of fieldFaults(field)) yield `${field.name}: ${fault}`;
    }
    if (panel.type === 'stat') yield* statFaults(panel, frame);
  }
}

// A stat shows its query's one figure, and a figure in a currency or at a boundary says which.
function* statFaults({ options, fieldConfig }, frame) {
  const { reduceOptions } = options;
  const shown = grafana.getFieldDisplayValues({ data: [frame], reduceOptions, fieldConfig, replaceVariables, theme })
    .map(({ display }) => display);
  const figure = frame.fields.at(-1);
  if (frame.length !== 1 || shown.length !== 1) {
    yield `reduces ${frame.length} rows to ${shown.length} figures`;
  } else if (figure.values[0] !== null && shown[0].text !== figure.display(figure.values[0]).text) {
    yield `shows ${figure.values[0]} as "${shown[0].text}"`;
  } else if (frame.fields.length > 1 && shown[0].title !== frame.fields[0].values[0]) {
    yield `is named "${shown[0].title}"`;
  }
}

const faults = new Set();
for (const answer of JSON.parse(readFileSync(process.argv[2], 'utf8')).filter(({ rows }) => rows.length > 0)) {
  for (const fault of panelFaults(answer)) faults.add(`${answer.name}: ${fault}`);
}
faults.forEach((fault) => console.log(fault));
process.exitCode = faults.size === 0 ? 0 : 1;
