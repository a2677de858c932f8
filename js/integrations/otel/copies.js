'use strict';

// Copies the spans of an OpenTelemetry SDK into the recording, under their own ids. We only read
// them, so what the SDK samples and exports is what it would be without us.

const { capture } = require('../../context/current');
const { annotate, close, isMuted, openIn, openUnder } = require('../../context/slices');
const { gate } = require('../../core/shared');
const { Field } = require('../../support/fields');
const { warnOfThrow } = require('../../support/warn');
const { override } = require('../patch');
const { SPAN, isNewToUs, registry, state } = require('./api');
const { followManager } = require('./follow');
const { kindOf } = require('./provider');
const { Span, innermostIn, joinSpanContext } = require('./span');
const { addAttributes, timeOf } = require('./values');

const { copies } = state;

/**
 * @param {any} span A ReadableSpan, of version 1 or 2 of the SDK.
 * @param {any} parent The span that was given as its parent, if any.
 */
function beginCopy(span, parent) {
  const spanContext = span.spanContext();
  const parentId = span.parentSpanContext?.spanId ?? span.parentSpanId;
  const scope = span.instrumentationScope ?? span.instrumentationLibrary;
  if (state.isRepeat(scope?.name) || isMuted(capture())) return;
  const fields = addAttributes(
    [
      ...[Field.FOREIGN_ID, spanContext.spanId, Field.GIVEN_TIME, timeOf(span.startTime)],
      ...[Field.SCOPE, scope?.name || 'unknown', Field.SCOPE_VERSION, scope?.version],
    ],
    span.attributes,
  );
  const [name, kind] = [String(span.name), kindOf(span.kind)];
  const outer = parentId === undefined ? undefined : copies.get(parent);
  // A root joins its trace through its own id, which the reader takes for no parent.
  const sender = { ...spanContext, spanId: parentId ?? spanContext.spanId };
  const slice =
    outer === undefined
      ? openIn(joinSpanContext(sender), name, kind, fields)
      : openUnder(innermostIn(outer, capture()), name, kind, fields);
  slice.foreignId = spanContext.spanId;
  copies.set(span, slice);
}

/**
 * @param {any} span
 * @param {import('../../context/slices').Slice} slice
 */
function endCopy(span, slice) {
  const copy = new Span(slice.context, slice, true);
  if (span.name !== slice.name) copy.updateName(span.name);
  annotate(slice, addAttributes([], span.attributes));
  for (const { name, attributes, time } of span.events) copy.addEvent(name, attributes, time);
  copy.addLinks(span.links).setStatus(span.status);
  const dropped = span.droppedAttributesCount || undefined;
  close(slice, false, [Field.GIVEN_TIME, timeOf(span.endTime), Field.DROPPED, dropped]);
}

/** Each span is copied once, however many processors see it. */
class HitraceSpanProcessor {
  /**
   * @param {any} span
   * @param {any} parentContext
   */
  onStart(span, parentContext) {
    try {
      if (gate[0] === 0 || copies.has(span)) return;
      followManager(registry()?.context);
      beginCopy(span, parentContext?.getValue(SPAN));
    } catch (error) {
      warnOfThrow('copying a span', error);
    }
  }

  /** @param {any} span */
  onEnd(span) {
    try {
      const slice = copies.get(span);
      if (slice?.isOpen) endCopy(span, slice);
    } catch (error) {
      warnOfThrow('copying a span', error);
    }
  }

  async forceFlush() {}

  async shutdown() {}
}

const processor = new HitraceSpanProcessor();

/**
 * @param {any} instance
 * @param {string} name A method of its class.
 * @param {(self: any, result: any, args: any[]) => void} listener
 */
function afterEachCall(instance, name, listener) {
  const holder = Object.hasOwn(instance, name) ? instance : Object.getPrototypeOf(instance);
  if (!isNewToUs(holder)) return;
  override(
    holder,
    name,
    (base) =>
      function (...args) {
        const result = Reflect.apply(base[name], this, args);
        listener(this, result, args);
        return result;
      },
  );
}

/**
 * An SDK takes no processor once it is built, so we listen to its tracers and spans instead.
 *
 * @param {any} provider
 */
function copySpansOf(provider) {
  afterEachCall(provider.getTracer('hitrace'), 'startSpan', (_tracer, span, args) => {
    // One that is not sampled, or of a tracer that shows nothing, has nothing to copy.
    if (gate[0] === 0 || !Array.isArray(span?.events)) return;
    afterEachCall(span, 'end', (ended) => processor.onEnd(ended));
    processor.onStart(span, args[2] ?? registry()?.context?.active());
  });
}

module.exports = { HitraceSpanProcessor, copySpansOf };
