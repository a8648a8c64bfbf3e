// Draws each <figure data-chart>. Its JSON is that of Chart.java; every text in it is set as text.
'use strict';

const SHAPES = ['circle', 'rect', 'triangle', 'diamond'];
const STROKES = ['solid', 'dashed', 'dotted'];
const HATCH_DEGREES = [null, -45, 45, 0, 90];
const FONT = getComputedStyle(document.body).fontFamily;

// The colours are those of report.css, which has a set for dark screens.
let COLOURS, INK, SOFT, RULE, PAPER, ALLOWED, LIMIT, FRONTIER;

function readColours() {
  const of = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  COLOURS = of('series').split(' ');
  [INK, SOFT, RULE, PAPER, ALLOWED, LIMIT, FRONTIER] = ['ink', 'soft', 'grid', 'paper', 'allowed', 'limit', 'frontier'].map(of);
}

const colour = (index) => COLOURS[index % COLOURS.length];
const shape = (index) => SHAPES[index % SHAPES.length];
const stroke = (index) => STROKES[index % STROKES.length];
const hatch = (index) => HATCH_DEGREES[index % HATCH_DEGREES.length];
const tick = (value) =>
  value.toLocaleString('en-US', { maximumSignificantDigits: 4, notation: Math.abs(value) >= 1e4 ? 'compact' : 'standard' });

/** Not where the title or the axis names every series already. */
const needsLegend = ({ kind, title, series, categories }) =>
  !series.every(({ name }) => categories.includes(name) || (series.length === 1 && (kind === 'curves' || title.startsWith(name))));

/** Names often differ only in the version at their end. */
const shortened = (name, most) => (name.length <= most ? name : `${name.slice(0, most - 9)}…${name.slice(-8)}`);

function element(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function axis({ name, log, max }, upright) {
  return {
    type: log ? 'log' : 'value', name, max,
    nameLocation: upright ? 'end' : 'middle', nameGap: upright ? 20 : 26,
    nameTextStyle: { color: SOFT, align: upright ? 'left' : 'center', padding: upright ? [0, 0, 0, -50] : 0 },
    axisLine: { show: !upright, lineStyle: { color: SOFT } }, axisTick: { show: false },
    axisLabel: { color: SOFT, formatter: tick, hideOverlap: true, showMaxLabel: max === undefined },
    splitLine: { show: upright, lineStyle: { color: RULE } },
  };
}

/** Error bars, from rows of [x1, y1, x2, y2]. They share a series' name, and so hide with it. */
function whiskers(name, ink, data) {
  return {
    name, data, type: 'custom', silent: true, z: 4, encode: { x: [0, 2], y: [1, 3] },
    renderItem(_, api) {
      const [[x1, y1], [x2, y2]] = [0, 2].map((at) => api.coord([api.value(at), api.value(at + 1)]));
      const [dx, dy] = x1 === x2 ? [4, 0] : [0, 4];
      const pathData = `M${x1} ${y1}L${x2} ${y2}` + [[x1, y1], [x2, y2]].map(([x, y]) => `M${x - dx} ${y - dy}L${x + dx} ${y + dy}`).join('');
      return { type: 'path', shape: { pathData }, style: { stroke: ink, fill: 'none', lineWidth: 1.2 } };
    },
  };
}

/** A line at the limit, and a wash over the side that meets it. */
function limit({ along, value, label, above }) {
  const edge = { [`${along}Axis`]: value };
  const place = along === 'x' ? [value, null] : [null, value];
  return {
    type: 'line', silent: true, data: [place], showSymbol: false,
    markLine: {
      symbol: 'none', data: [edge], precision: 10, lineStyle: { color: LIMIT, type: 'dashed' },
      label: { formatter: () => label, color: LIMIT, position: along === 'x' ? 'insideEndBottom' : 'insideStartTop' },
    },
    markArea: { itemStyle: { color: ALLOWED }, data: [above ? [edge, {}] : [{}, edge]] },
  };
}

function lines(chart) {
  const [timeline, dates] = [chart.kind === 'timeline', chart.kind === 'dates'];
  const series = chart.series.map(({ name, points, slot, joined }) => ({
    // Without a zlevel, ECharts gives the symbol that it shows on hover none, and warns.
    name, type: 'line', z: 3, zlevel: 0, step: timeline && 'end', showSymbol: !timeline, symbol: shape(slot), symbolSize: !dates ? 9 : points.length > 100 ? 3.5 : 6,
    showAllSymbol: true,
    itemStyle: { color: colour(slot) }, emphasis: { lineStyle: { width: joined ? 2 : 0 } },
    lineStyle: { width: joined ? 2 : 0, type: timeline ? stroke(slot) : 'solid' },
    data: points.map(({ x, y, tip, label, hollow }) => ({
      value: [x, y], tip,
      itemStyle: hollow ? { color: PAPER, borderColor: colour(slot), borderWidth: 1.5 } : undefined,
      label: label ? { show: true, formatter: () => label, color: colour(slot), fontSize: 11, distance: 4, position: slot % 2 ? 'bottom' : 'top', textBorderColor: PAPER, textBorderWidth: 2 } : undefined,
    })),
    labelLayout: { hideOverlap: true },
  }));
  for (const { name, points, slot } of chart.series) {
    const spans = points.flatMap(({ x, y, xLow, xHigh, yLow, yHigh }) =>
      [xLow < xHigh && [xLow, y, xHigh, y], yLow < yHigh && [x, yLow, x, yHigh]].filter(Boolean));
    if (spans.length > 0) series.push(whiskers(name, colour(slot), spans));
  }
  for (const data of chart.frontiers) {
    series.push({ type: 'line', z: 2, silent: true, showSymbol: false, data, lineStyle: { color: FRONTIER, width: 11, cap: 'round', join: 'round' } });
  }
  series.push(...chart.limits.map(limit));
  const [xAxis, yAxis] = [axis(chart.x, false), axis(chart.y, true)];
  if (dates) {
    Object.assign(xAxis, { type: 'time', splitNumber: 5 });
    Object.assign(xAxis.axisLabel, { showMaxLabel: false, formatter: { year: '{yyyy}', month: '{MMM}', day: '{d} {MMM}' } });
    const data = (chart.moments ?? []).map((moment) => ({ xAxis: moment }));
    series.push({ type: 'line', silent: true, markLine: { data, symbol: 'none', label: { show: false }, lineStyle: { color: SOFT } } });
  }
  if (timeline) yAxis.splitNumber = 3;
  for (const { along, value } of chart.limits) {
    // A limit beyond every point must still be seen.
    const values = [value, ...chart.series.flatMap(({ points }) => points.map((point) => point[along]))];
    if (value === Math.max(...values) && !chart[along].log) (along === 'x' ? xAxis : yAxis).max = Number((1.2 * value).toPrecision(2));
  }
  return { series, xAxis, yAxis, grid: { left: 52, right: 16, top: timeline ? 32 : 42, bottom: dates ? 28 : 44 } };
}

function bars(chart, width) {
  const lying = chart.kind === 'bars';
  const categories = {
    type: 'category', data: chart.categories, inverse: lying, axisTick: { show: false }, axisLine: { lineStyle: { color: SOFT } },
    axisLabel: lying ? { color: INK, interval: 0, formatter: (name) => shortened(name, Math.round(width / 16)) } : { color: SOFT, hideOverlap: true },
  };
  const series = chart.series.map(({ name, points, slot }) => ({
    name, type: 'bar', stack: 'all', barMaxWidth: lying ? 22 : 40,
    itemStyle: {
      color: colour(slot),
      decal: !needsLegend(chart) || hatch(slot) === null ? undefined
        : { color: '#ffffff59', dashArrayX: [1, 0], dashArrayY: [2, 5], rotation: hatch(slot) * Math.PI / 180 },
    },
    data: points.map(({ x, y, tip, hollow }) => ({ value: lying ? [y, x] : [x, y], tip, itemStyle: hollow ? { opacity: 0.4 } : undefined })),
  }));
  if (lying) {
    // Each row's label stands beyond its whole stack and its error bar.
    const rows = chart.categories.map((_, row) => chart.series.flatMap(({ points }) => points.filter(({ x }) => x === row)));
    series.push({
      type: 'scatter', silent: true, symbolSize: 1, itemStyle: { color: 'transparent', opacity: 1 },
      data: rows.map((points, row) => ({
        value: [points.reduce((end, { y, yHigh }) => end + Math.max(0, yHigh ?? y), 0), row],
        label: { show: true, position: 'right', color: INK, fontWeight: 600, formatter: () => points.find(({ label }) => label)?.label ?? '' },
      })),
    });
  }
  for (const { name, points } of lying ? chart.series : []) {
    const spans = points.filter(({ yLow, yHigh }) => yLow < yHigh).map(({ x, yLow, yHigh }) => [yLow, x, yHigh, x]);
    if (spans.length > 0) series.push(whiskers(name, INK, spans));
  }
  const values = { ...axis(chart.y, !lying), splitNumber: lying && width < 600 ? 3 : 5, splitLine: { lineStyle: { color: RULE } } };
  return lying
    ? { series, xAxis: values, yAxis: categories, grid: { left: 8, right: 76, top: 8, bottom: 24, containLabel: true } }
    : { series, xAxis: categories, yAxis: values, grid: { left: 52, right: 16, top: 42, bottom: 28 } };
}

function legend(chart, plot) {
  const entry = (tag, look, ink, text, degrees = 0) => {
    const item = element(tag, text);
    item.prepend(element('i', '', { className: look, style: `color: ${ink}; --hatch: ${-degrees}deg` }));
    return item;
  };
  const look = (slot) => ({ curves: shape(slot), dates: shape(slot), timeline: `line ${stroke(slot)}` })[chart.kind] ?? (hatch(slot) === null ? 'rect' : 'hatched');
  const entries = !needsLegend(chart) ? [] : chart.series.map(({ name, slot }) => {
    const button = entry('button', look(slot), colour(slot), name, hatch(slot));
    button.type = 'button';
    button.ariaPressed = 'true';
    button.onclick = () => {
      button.ariaPressed = String(button.ariaPressed === 'false');
      plot.dispatchAction({ type: 'legendToggleSelect', name });
    };
    return button;
  });
  if (chart.frontiers.length > 0) entries.push(entry('span', 'band', FRONTIER, 'Pareto frontier'));
  if (chart.hollow && chart.series.some(({ points }) => points.some(({ hollow }) => hollow))) {
    entries.push(entry('span', chart.kind === 'curves' ? 'hollow' : 'faded', SOFT, chart.hollow));
  }
  return entries;
}

/** The charts on show, each with the function that lays it out. */
const drawn = new Map();

function draw(figure) {
  const chart = { ...JSON.parse(figure.dataset.chart), title: figure.querySelector('h3').textContent };
  const box = figure.querySelector('.plot');
  const height = { bars: 56 + 34 * chart.categories.length, timeline: 190, dates: 240, columns: 250 }[chart.kind] ?? 320;
  box.style.height = `${height}px`;
  // Paper wants SVG. The pages' policy forbids the style attributes that ECharts writes into it.
  const plot = echarts.init(box, null, { renderer: document.body.classList.contains('site') ? 'canvas' : 'svg' });
  const layOut = () => {
    plot.resize();
    plot.setOption({
      ...(chart.categories.length > 0 ? bars : lines)(chart, box.clientWidth),
      animation: false, useUTC: true, color: chart.series.map(({ slot }) => colour(slot)), textStyle: { fontFamily: FONT }, legend: { show: false },
      tooltip: {
        trigger: chart.kind === 'timeline' || (chart.kind === 'dates' && chart.series.length === 1) ? 'axis' : 'item',
        confine: true, backgroundColor: PAPER, textStyle: { color: INK },
        formatter: (hits) => element('div', [...new Set([hits].flat().map(({ data }) => data?.tip))].filter(Boolean).join('\n'), { className: 'tip' }),
      },
    });
    // So that paper can scale it.
    box.querySelector('svg')?.setAttribute('viewBox', `0 0 ${box.clientWidth} ${height}`);
  };
  layOut();
  figure.querySelector('.legend').replaceChildren(...legend(chart, plot));
  if (chart.kind === 'timeline') plot.group = 'timeline';
  drawn.set(figure, { plot, layOut });
}

/** Draws the figures that are new, or with `again` all, and lets go of those that have left. */
function drawCharts(again) {
  readColours();
  for (const [figure, { plot }] of drawn) {
    if (again || !figure.isConnected) {
      plot.dispose();
      drawn.delete(figure);
    }
  }
  document.querySelectorAll('[data-chart]').forEach((figure) => drawn.has(figure) || draw(figure));
  echarts.connect('timeline');
  document.dispatchEvent(new Event('charts-drawn'));
}

drawCharts();
addEventListener('resize', () => matchMedia('print').matches || drawn.forEach(({ layOut }) => layOut()));
matchMedia('screen and (prefers-color-scheme: dark)').addEventListener('change', () => drawCharts(true));
