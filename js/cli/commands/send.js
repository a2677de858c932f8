'use strict';

const { UsageError } = require('../errors');
const { findRecordings } = require('../recordings');
const { parseSendOptions, sendOptions } = require('../send/options');

/** @type {import('../main').Command} */
module.exports = {
  summary: 'Send a recording to Jaeger, Tempo, Zipkin or an OpenTelemetry Collector',
  usage: 'hitrace send [DIR...] --otlp URL | --zipkin URL [options]',
  options: {
    ...sendOptions,
    follow: { type: 'boolean', short: 'f', help: 'Keep sending; resume after a restart' },
    checkpoint: {
      type: 'string',
      value: 'DIR',
      help: 'Where --follow keeps its place (default: ~/.local/state/hitrace)',
    },
  },
  details: `A chain that meets any of --slower-than, --failed and --sample is sent whole. With none
of them, everything is. A URL with no path gets /v1/traces or /api/v2/spans.

OTEL_EXPORTER_OTLP_ENDPOINT, _HEADERS, _TIMEOUT and _CERTIFICATE work as usual.

Examples:
  hitrace send trace --otlp http://localhost:4318
  hitrace send trace --otlp http://localhost:4318 --follow --slower-than 250ms --failed`,

  run({ values, positionals }) {
    const job = parseSendOptions(values);
    // The work is done in C. Once woken, V8's optimisers would take 10 MB and save no time.
    require('node:v8').setFlagsFromString('--no-turbofan --no-maglev');
    const { sendFollowing, sendOnce } = require('../send/run');
    if (!values.follow) {
      const stray = ['idle', 'checkpoint'].find((name) => values[name] !== undefined);
      if (stray) throw new UsageError(`--${stray} goes with --follow`);
      return sendOnce(findRecordings(positionals), job);
    }
    // A follower can start before the app has made its directory.
    const awaited = positionals.length === 0 ? process.env.HITRACE_DIR : undefined;
    return sendFollowing(awaited ? [awaited] : findRecordings(positionals), job, values.checkpoint);
  },
};
