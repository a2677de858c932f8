import type { Context, Span, Tracer, TracerProvider } from '@opentelemetry/api';

/** A provider whose spans are slices, for `trace.setGlobalTracerProvider` or an instrumentation. */
export class HitraceTracerProvider implements TracerProvider {
  getTracer(name: string, version?: string): Tracer;
  /** A span is in the file as soon as it is made, so these two resolve at once. */
  forceFlush(): Promise<void>;
  shutdown(): Promise<void>;
}

/** A processor for OpenTelemetry's SDK that copies each span into the recording, once. */
export class HitraceSpanProcessor {
  onStart(span: Span, parentContext: Context): void;
  onEnd(span: object): void;
  forceFlush(): Promise<void>;
  shutdown(): Promise<void>;
}
