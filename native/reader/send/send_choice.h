/* Which chains `send` takes: those with the name and attributes that the query
 * asks for, and that are sampled, slow or failed. */
#ifndef HITRACE_READER_SEND_CHOICE_H
#define HITRACE_READER_SEND_CHOICE_H

#include "reader/analysis/questions/choice.h"

struct hitrace__send_choice {
  struct hitrace__query query;
  struct hitrace__query scope; /* the same, with --name and --where alone */
  double sample;
  bool follow;
  char *texts; /* those of the queries */
  /* The survey's, each only if it is needed: by `query` and by `scope`. */
  struct hitrace__choice *choices[2];
  const struct hitrace__map *chosen[2];
};

enum hitrace__verdict {
  HITRACE__LEAVE,
  HITRACE__SEND,
  HITRACE__UNDECIDED, /* a follower must watch the chain */
};

/* Copies the query. Returns false when out of memory. Free it either way. */
bool hitrace__send_choice_init(struct hitrace__send_choice *choice,
                               const struct hitrace__query *query,
                               double sample, bool follow);
void hitrace__send_choice_free(struct hitrace__send_choice *choice);

/* Unless it follows, it can need a first read of every event. `finish` returns
 * false if memory ran out. */
bool hitrace__send_choice_needs_survey(
    const struct hitrace__send_choice *choice);
void hitrace__send_choice_survey(struct hitrace__send_choice *choice,
                                 const struct hitrace__event *event);
bool hitrace__send_choice_finish(struct hitrace__send_choice *choice);

/* After the survey: says why, if it ruled every chain out. */
void hitrace__put_why_none(struct hitrace__output *out,
                           const struct hitrace__send_choice *choice);

enum hitrace__verdict hitrace__verdict_on(
    const struct hitrace__send_choice *choice, uint64_t chain);

#endif
