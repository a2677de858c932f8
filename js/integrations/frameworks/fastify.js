'use strict';

// Fastify 4 and 5, and NestJS on them.

const { isAsyncFunction } = require('node:util').types;
const { override } = require('../patch');
const { incomingOf, noteError } = require('./request');

/** The hooks that come before the handler. Each takes the request first, and `done` last. */
const HOOKS = ['onRequest', 'preParsing', 'preValidation', 'preHandler'];

/**
 * The first hook of all, so it also sees requests that a later one refuses.
 *
 * @param {any} request
 * @param {unknown} _reply
 * @param {() => void} done
 */
function hitraceRoute(request, _reply, done) {
  incomingOf(request.raw)?.setRoute(request.routeOptions?.url);
  done();
}

/** @type {(request: any, reply: unknown, error: unknown, done: () => void) => void} */
function hitraceError(request, _reply, error, done) {
  noteError(request.raw, error);
  done();
}

/**
 * @param {any} hook
 * @returns {any} One whose `done` goes on in the request's own chain.
 */
function guard(hook) {
  if (Array.isArray(hook)) return hook.map(guard);
  if (typeof hook !== 'function' || hook.length < 3 || isAsyncFunction(hook)) return hook;
  return new Proxy(hook, {
    apply(target, self, args) {
      const incoming = incomingOf(args[0]?.raw);
      const done = args.at(-1);
      if (incoming !== undefined) {
        args[args.length - 1] = (/** @type {unknown[]} */ ...results) =>
          incoming.resume(done, undefined, results);
      }
      return Reflect.apply(target, self, args);
    },
  });
}

/** @param {any} route */
function guardRoute(route) {
  for (const name of HOOKS) if (route[name]) route[name] = guard(route[name]);
}

/** @param {{ fastify: any }} message */
function adopt({ fastify }) {
  fastify.addHook('onRequest', hitraceRoute).addHook('onError', hitraceError);
  fastify.addHook('onRoute', guardRoute);
  override(
    fastify,
    'addHook',
    (base) =>
      function addHook(name, hook) {
        return base.addHook.call(this, name, HOOKS.includes(name) ? guard(hook) : hook);
      },
  );
}

module.exports = { channels: { 'fastify.initialization': adopt } };
