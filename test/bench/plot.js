'use strict';

// Draws each row that has a peer as a small bar chart, with the spread as a whisker.

const PEER = /OpenTelemetry|AsyncLocalStorage|LTTng|Tracy|pino|performance\./;
const BASELINE = /^(bare|untraced|empty hooks|two counter reads)/;
const COLOURS = { hitrace: '#1f6feb', peer: '#9aa4b2', baseline: '#d8dde4' };

const kindOf = (side) => (PEER.test(side) ? 'peer' : BASELINE.test(side) ? 'baseline' : 'hitrace');

function chartOf({ title, unit, sides }) {
  const values = Object.entries(sides)
    .filter(([, { missing }]) => missing === undefined)
    .map(([side, figures]) => ({
      ...figures,
      side,
      colour: COLOURS[kindOf(side)],
      label: `${Number(figures.median.toPrecision(3)).toLocaleString('en')} ${unit}`,
    }));
  const x = (field) => ({ field, type: 'quantitative', axis: null });
  return {
    title: { text: title, anchor: 'start', frame: 'group', fontSize: 12 },
    width: 230,
    height: { step: 17 },
    data: { values },
    encoding: { y: { field: 'side', sort: null, title: null } },
    layer: [
      { mark: 'bar', encoding: { x: x('median'), color: { field: 'colour', scale: null } } },
      { mark: 'rule', encoding: { x: x('min'), x2: { field: 'max' } } },
      {
        mark: { type: 'text', align: 'left', dx: 5 },
        encoding: { x: x('max'), text: { field: 'label' } },
      },
    ],
  };
}

/** Resolves to the SVG for what `--json` prints. */
async function plot({ node, machine, rows }) {
  const [{ View, parse }, { compile }] = await Promise.all([import('vega'), import('vega-lite')]);
  const { spec } = compile({
    title: { text: 'Lower is better', subtitle: `Node ${node} on ${machine}`, anchor: 'start' },
    padding: 16,
    columns: 1,
    spacing: 12,
    concat: rows
      .filter(({ sides }) => Object.keys(sides).some((side) => PEER.test(side)))
      .map(chartOf),
    config: {
      view: { stroke: null },
      title: { offset: 6 },
      axisY: { ticks: false, domain: false, labelPadding: 6, labelFontSize: 11, labelLimit: 300 },
    },
  });
  return new View(parse(spec), { renderer: 'none' }).toSVG();
}

module.exports = { plot };
