#include "core/js/request.h"

#include "common/annotation.h"
#include "core/base/gate.h"
#include "core/event/current.h"
#include "core/event/join.h"
#include "core/id/frames.h"
#include "core/id/ids.h"
#include "core/id/traceparent.h"
#include "core/js/request_actions.h"
#include "core/js/request_slices.h"
#include "core/record/writer.h"
#include "core/trace/chain.h"
#include "core/trace/meter.h"
#include "core/trace/slice.h"

#define TWO_TO_63 9223372036854775808.0

/* js/support/fields.js puts no more into one request. */
enum { MAX_FIELDS = HITRACE__MAX_ATTRIBUTES + 8 };

/* Drops the fraction, saturates, and makes NaN 0. */
static inline int64_t whole(double number) {
  if (number >= -TWO_TO_63 && number < TWO_TO_63) return (int64_t)number;
  return number > 0 ? INT64_MAX : number < 0 ? INT64_MIN : 0;
}

static inline uint64_t marker_value(unsigned type, double number,
                                    unsigned *flags) {
  uint64_t value = (uint64_t)whole(number);
  if (type == HITRACE__EVENT_COUNTER &&
      ((double)(int64_t)value != number || number == TWO_TO_63)) {
    *flags |= HITRACE__FLAG_REAL;
    memcpy(&value, &number, sizeof value);
  }
  return value;
}

static void open_slice(struct hitrace__thread *self, unsigned action,
                       unsigned flags, struct hitrace__event *event) {
  hitrace_context *span = &self->shared.operand;
  bool owns_span = true;
  if (action == HITRACE__OPEN_ASIDE) {
    owns_span = false;
    event->detail = HITRACE__SLICE_ASIDE;
  } else if (!span->id.valid && action != HITRACE__OPEN_CHILD) {
    *span = hitrace__chain_make(
        self, event->name,
        action == HITRACE__OPEN_IN ? HITRACE__REQUEST_FLAGS : flags);
  } else if (action != HITRACE__OPEN_IN) {
    owns_span = hitrace__descend(span);
    /* `begin` must fail inside `run`, whatever the environment held. */
    if (action == HITRACE__OPEN_RUN) {
      span->trace_bits &= ~(uint32_t)HITRACE__TRACE_INHERITED;
    }
  }
  event->context = span;
  self->shared.number = (double)hitrace__slice_open(self, event, owns_span);
}

static void act(struct hitrace__thread *self, struct hitrace__event *event) {
  struct hitrace__shared *shared = &self->shared;
  const unsigned action = shared->request & 0xff;
  unsigned flags = shared->request >> 8 & 0xff;
  event->detail = (uint16_t)(shared->request >> 16);
  event->numbered_name = hitrace__numbered_name(self, shared->name);
  if (event->numbered_name != NULL) {
    event->name = hitrace__text_at(event->numbered_name->bytes,
                                   event->numbered_name->size);
  }

  switch (action) {
    case HITRACE__LOOK:
      hitrace__current(self);
      return;
    case HITRACE__BEGIN_CHAIN:
      shared->number = hitrace__chain_begin(self, event->name, (int)flags);
      return;
    case HITRACE__END_CHAIN:
      hitrace_chain_end(&shared->operand.id);
      return;
    case HITRACE__CREATE_SPAN:
      shared->operand = hitrace__create_span(self);
      return;
    case HITRACE__TRACEPOINT:
      hitrace__tracepoint(flags, event->detail, &shared->operand, event->name);
      return;
    case HITRACE__OPEN_ASIDE:
    case HITRACE__OPEN_CHILD:
    case HITRACE__OPEN_RUN:
    case HITRACE__OPEN_IN:
      open_slice(self, action, flags, event);
      return;
    case HITRACE__CLOSE:
      event->context = &shared->operand;
      hitrace__slice_close(self, event, (uint64_t)whole(shared->number),
                           flags != 0);
      return;
    case HITRACE__ANNOTATE:
      event->context = &shared->operand;
      event->type = (uint8_t)event->detail;
      hitrace__slice_annotate(self, event, (uint64_t)whole(shared->number),
                              flags != 0);
      return;
    case HITRACE__SET_ATTRIBUTE: /* its key has lost its number */
      return;
    case HITRACE__EXACT_COUNTER:
      event->type = HITRACE__EVENT_COUNTER;
      memcpy(&event->value, &shared->operand, sizeof event->value);
      break;
    default:
      event->type = (uint8_t)action;
      event->value = marker_value(action, shared->number, &flags);
      break;
  }
  event->flags = (uint8_t)flags;
  hitrace__record(self, event);
}

/* JS fetches a change of the id when the call returns, so none is pushed. */
static void dispatch(struct hitrace__thread *self,
                     struct hitrace__event *event) {
  self->shared.is_js_calling = 1;
  act(self, event);
  self->shared.is_js_calling = 0;
}

/* A change that an earlier callback could not push must not pass for ours. */
static inline struct hitrace__thread *self_without_stale_change(void) {
  struct hitrace__thread *self = hitrace__self();
  if (__builtin_expect(self->shared.state & HITRACE__CHANGED, 0) &&
      self->frames != NULL) {
    hitrace__frames_refresh();
  }
  return self;
}

static inline bool is_marker(const struct hitrace__thread *self) {
  return (self->shared.request & 0xff) >= HITRACE__FIRST_EVENT;
}

/* Ask once for each marker. If it is, the thread has a writer. */
static inline bool is_wanted(struct hitrace__thread *self) {
  const uint32_t request = self->shared.request;
  const struct hitrace__writer *writer = hitrace__find_writer(self);
  return writer != NULL &&
         hitrace__passes_level(self, request & 0xff, request >> 8 & 0xff,
                               writer->min_level);
}

void hitrace__perform_with(struct hitrace__text name,
                           struct hitrace__text fields) {
  struct hitrace__thread *self = self_without_stale_change();
  if (is_marker(self) ? !is_wanted(self)
                      : hitrace__slice_quickly(self, fields)) {
    return;
  }
  struct hitrace__field list[MAX_FIELDS];
  struct hitrace__field *next = list;
  while (next < list + MAX_FIELDS &&
         hitrace__take_field(&fields, &next->tag, &next->key, &next->value)) {
    next++;
  }
  dispatch(
      self,
      &(struct hitrace__event){
          .name = name, .fields = list, .field_count = (size_t)(next - list)});
}

__attribute__((always_inline)) static inline bool mark_quickly(
    const struct hitrace__thread *self) {
  const struct hitrace__shared *shared = &self->shared;
  const unsigned type = shared->request & 0xff;
  unsigned flags = shared->request >> 8 & 0xff;
  struct hitrace__writer *writer = self->writer;
  const struct hitrace__name *name = hitrace__numbered_name(self, shared->name);
  if (name != NULL && name->serial != writer->serial) return false;
  const uint64_t value = marker_value(type, shared->number, &flags);
  return hitrace__append_quickly(self, writer, type, flags,
                                 name != NULL ? name->offset : 0, value);
}

/* Apart, so that the commonest marker saves no registers for it. */
__attribute__((noinline)) static void perform_carefully(void) {
  struct hitrace__thread *self = self_without_stale_change();
  if (is_marker(self) ? !is_wanted(self) || mark_quickly(self)
                      : hitrace__slice_quickly(self, hitrace__text_of(""))) {
    return;
  }
  dispatch(self, &(struct hitrace__event){.name = {"", 0}});
}

/* Whether is_wanted() would agree, and have nothing to do. */
static inline bool is_plainly_wanted(const struct hitrace__thread *self) {
  const struct hitrace__writer *writer = self->writer;
  return writer != NULL && writer->gate == hitrace__gate() &&
         (self->shared.request >> 8 & 0xff) >= writer->min_level &&
         self->filtered_begins == 0;
}

void hitrace__perform(void) {
  const struct hitrace__thread *self = hitrace__self();
  if (!is_marker(self) || !is_plainly_wanted(self) || !mark_quickly(self)) {
    perform_carefully();
  }
}
