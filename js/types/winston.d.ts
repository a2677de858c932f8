/**
 * A winston format that adds `trace_id`, `span_id` and `chain_id` to entries logged inside a
 * chain. Put it before the format that prints.
 */
export function format(): { transform<Info>(info: Info): Info };
