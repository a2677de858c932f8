'use strict';

// `hitrace record --otlp URL`: sends while the command runs.

const { UsageError } = require('../errors');
const { parseSendOptions, sendOptions } = require('../send-options');

module.exports = {
  options: sendOptions,

  /** @param {{ values: Record<string, any>, dir: string }} recording */
  start({ values, dir }) {
    if (values.otlp === undefined && values.zipkin === undefined) {
      const stray = Object.keys(sendOptions).find((name) => values[name] !== undefined);
      if (stray) throw new UsageError(`--${stray} goes with --otlp or --zipkin`);
      return undefined;
    }
    return { finish: require('../sending').sendBeside(dir, parseSendOptions(values)) };
  },
};
