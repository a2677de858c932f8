export interface TraceFields {
  /** 32 hex digits, as in OpenTelemetry. */
  trace_id: string;
  /** 16 hex digits, as in OpenTelemetry. */
  span_id: string;
  /** 15 hex digits, as in hilog's lines and the `hitrace` command. */
  chain_id: string;
}

/** For `pino({ mixin })`. Gives no fields outside a chain. */
export function mixin(): Partial<TraceFields>;
