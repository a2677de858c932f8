#include "reader/analysis/summary.h"

/* A response with an error status is put down to a failure this recent. */
enum { ANSWER_NS = 100000000 };

const char *hitrace__status_name(enum hitrace__status status) {
  static const char *const names[] = {"ok", "cancelled", "recovered", "failed"};
  return names[status];
}

bool hitrace__is_cut_off(const struct hitrace__slice *slice) {
  if (slice->outcome != HITRACE__OUTCOME_UNFINISHED) return false;
  const enum hitrace__source_state state = slice->begin.source->state;
  return state != HITRACE__SOURCE_STOPPED && state != HITRACE__SOURCE_FAILED &&
         state != HITRACE__SOURCE_SNAPSHOT;
}

void hitrace__summary_free(struct hitrace__summary *summary) {
  hitrace__label_set(&summary->name, NULL);
  hitrace__label_set(&summary->path, NULL);
  hitrace__label_set(&summary->error, NULL);
  hitrace__label_set(&summary->failed_slice, NULL);
}

static void relabel(struct hitrace__label **label,
                    struct hitrace__labels *labels, struct hitrace__text text) {
  if (!hitrace__label_is(*label, text)) {
    hitrace__label_set(label, hitrace__label_of(labels, text));
  }
}

static void name_after_root(struct hitrace__summary *summary,
                            struct hitrace__labels *labels,
                            const struct hitrace__slice *root) {
  if (summary->named) return;
  relabel(&summary->name, labels, root->name);
  relabel(&summary->path, labels, hitrace__request_path(root));
}

/* "HTTP 502" says that a request failed, but not why. */
static bool is_only_a_status(struct hitrace__text error) {
  const struct hitrace__text http = hitrace__text_of("HTTP ");
  return error.size == 0 || (error.size == http.size + strlen("502") &&
                             memcmp(error.data, http.data, http.size) == 0);
}

/* Whether this failure is the previous one, on its way up to the root. */
static bool passes_failure_on(const struct hitrace__summary *summary,
                              const struct hitrace__slice *slice,
                              struct hitrace__text error) {
  if (summary->status != HITRACE__STATUS_RECOVERED ||
      slice->begin.time_ns > summary->failed_ns) {
    return false;
  }
  if (is_only_a_status(error)) {
    return summary->failure_is_latest &&
           hitrace__elapsed(summary->failed_ns, slice->end_ns) <= ANSWER_NS;
  }
  return hitrace__label_is(summary->error, error);
}

static void take_failure(struct hitrace__summary *summary,
                         struct hitrace__labels *labels,
                         const struct hitrace__slice *slice, bool is_root) {
  if (summary->status == HITRACE__STATUS_FAILED && !is_root) return;
  const struct hitrace__text error = slice->error;
  if (!passes_failure_on(summary, slice, error)) {
    relabel(&summary->error, labels, error);
    relabel(&summary->failed_slice, labels, slice->name);
    summary->failed_slice_id = slice->id;
  }
  summary->failed_ns = slice->end_ns;
  summary->failure_is_latest = true;
  summary->status =
      is_root ? HITRACE__STATUS_FAILED : HITRACE__STATUS_RECOVERED;
}

static void take_result(struct hitrace__summary *summary,
                        struct hitrace__labels *labels,
                        const struct hitrace__slice *slice) {
  /* A chain from `begin`, or one whose caller tried again, has several. */
  const bool is_root = slice->begin.parent_id == summary->root_parent_id;
  if (slice->failed) {
    take_failure(summary, labels, slice, is_root);
  } else if (slice->cancelled) {
    if (is_root && summary->status == HITRACE__STATUS_OK) {
      summary->status = HITRACE__STATUS_CANCELLED;
    }
  } else if (slice->outcome == HITRACE__OUTCOME_ENDED) {
    summary->failure_is_latest = false;
    if (is_root && summary->status == HITRACE__STATUS_FAILED &&
        slice->begin.time_ns >= summary->failed_ns) {
      summary->status = HITRACE__STATUS_RECOVERED;
    }
  }
}

static void take_close(struct hitrace__summary *summary,
                       struct hitrace__labels *labels,
                       const struct hitrace__slice *slice) {
  summary->open -= summary->open != 0;
  if (slice->id == summary->root_id) {
    name_after_root(summary, labels, slice);
    summary->named = true;
  }
  take_result(summary, labels, slice);
  if (slice->outcome == HITRACE__OUTCOME_ENDED) return;
  summary->cut_off |= hitrace__is_cut_off(slice);
  if (summary->outcome == HITRACE__OUTCOME_ENDED ||
      slice->outcome < summary->outcome) {
    summary->outcome = slice->outcome;
  }
}

static void take_begin(struct hitrace__summary *summary,
                       struct hitrace__labels *labels,
                       const struct hitrace__slice *slice) {
  summary->open++;
  summary->failure_is_latest = false;
  if (summary->slices++ != 0) return;
  summary->root_id = slice->id;
  summary->root_parent_id = slice->begin.parent_id;
  name_after_root(summary, labels, slice);
}

void hitrace__summary_take(struct hitrace__summary *summary,
                           struct hitrace__labels *labels,
                           const struct hitrace__event *event) {
  if (!hitrace__is_summarised(event)) return;
  if (summary->outcome == HITRACE__OUTCOME_OPEN) {
    summary->outcome = HITRACE__OUTCOME_ENDED;
    summary->first_ns = summary->last_ns = event->time_ns;
  }
  if (hitrace__closes_slice(event)) {
    take_close(summary, labels, event->slice);
    /* It may have ended long ago, so it must not make the chain look slow. */
    if (event->slice->outcome == HITRACE__OUTCOME_END_LOST) return;
  } else if (event->slice != NULL) {
    take_begin(summary, labels, event->slice);
  } else if (!summary->named) {
    const struct hitrace__text name = hitrace__begun_name(event);
    summary->named = name.size != 0;
    if (summary->named) relabel(&summary->name, labels, name);
  }
  if (event->time_ns < summary->first_ns) summary->first_ns = event->time_ns;
  if (event->time_ns > summary->last_ns) summary->last_ns = event->time_ns;
}
