/* What JS asks of the core. It leaves the numbers in the shared memory, because
 * a Node-API call with no arguments costs a fraction of one with two.
 *
 * `request` is an action, plus `flags` << 8, plus `detail` << 16. `name` is a
 * numbered name, or 0 if the name comes as text. js/core/requests.js has the
 * same constants. */
#ifndef HITRACE_CORE_REQUEST_ACTIONS_H
#define HITRACE_CORE_REQUEST_ACTIONS_H

/* Besides these, an event type records that marker, with the level in `flags`
 * and the task id or count in `number`. */
enum hitrace__action {
  /* Makes the current span, if it is due. */
  HITRACE__LOOK = 1,
  /* `flags`: the chain's. Sets `number` to 1 if a chain began, else 0. */
  HITRACE__BEGIN_CHAIN,
  /* Ends the chain of `operand`. */
  HITRACE__END_CHAIN,
  /* Puts a child span in `operand`. */
  HITRACE__CREATE_SPAN,
  /* For `operand`. `flags`: the mode; `detail`: the type; name: the message. */
  HITRACE__TRACEPOINT,
  /* These three open a slice of the kind in `detail`, and put its context in
   * `operand` and its task id in `number`. The current id stays.
   * In a child of the span in `operand`, if there is one: */
  HITRACE__OPEN_CHILD,
  /* The same, but outside a chain it starts one with `flags`: */
  HITRACE__OPEN_RUN,
  /* In the span that is in `operand`, or in a new chain if that is empty: */
  HITRACE__OPEN_IN,
  /* Closes the slice of `operand` and `number`. `flags`: 1 if it failed. */
  HITRACE__CLOSE,
  /* A counter whose int64 is in the first word of `operand`. */
  HITRACE__EXACT_COUNTER,
  /* For the slice of `operand` and `number`. `detail`: the type, of those in
   * common/annotation.h. `flags`: 1 if it fails the slice. The name is that of
   * a SLICE_EVENT; a STACK_PIECE takes the whole stack as its TEXT field. */
  HITRACE__ANNOTATE,
  /* Opens a slice that shares the span in `operand`, and is nothing's parent.
   * Puts its task id in `number`. */
  HITRACE__OPEN_ASIDE,
  /* Sets an attribute of the slice of `number`. The name is its key, and
   * `detail` its tag. A STRING is the one field, a BOOL is `flags`, and an
   * INTEGER is the first word of `operand`, as an int32. */
  HITRACE__SET_ATTRIBUTE,
};

#endif
