'use strict';

// Node marks the methods that a worker lacks. Asking worker_threads would load it.
const isMainThread = !('disabled' in process.abort);

module.exports = { isMainThread };
