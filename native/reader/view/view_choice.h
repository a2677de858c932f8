/* Chooses what goes on a page when a recording is too large for one.
 *
 * A first read surveys the events, and a second asks about each in turn.
 * Chains stay whole or go whole. The rest is thinned: slices outside chains by
 * their duration, and counters and other points evenly.
 */
#ifndef HITRACE_READER_VIEW_CHOICE_H
#define HITRACE_READER_VIEW_CHOICE_H

#include "reader/analysis/summary.h"
#include "reader/base/map.h"

enum { HITRACE__VIEW_RANKS = 65, HITRACE__VIEW_SERIES = 4096 };

struct hitrace__view_size {
  uint64_t events;
  uint64_t bytes; /* of names and fields */
};

/* Ranks above `cutoff` stay, and so does a `share` of that rank. */
struct hitrace__view_sieve {
  struct hitrace__view_size sizes[HITRACE__VIEW_RANKS];
  int cutoff;
  double share, credit;
};

struct hitrace__view_choice {
  struct hitrace__view_size limit, surveyed, kept;
  uint64_t omitted; /* events */
  bool keeps_all;
  struct hitrace__map chains;
  struct hitrace__view_sieve slices, points;
  uint64_t series[HITRACE__VIEW_SERIES];
};

void hitrace__view_choice_init(struct hitrace__view_choice *choice,
                               struct hitrace__view_size limit);
void hitrace__view_choice_free(struct hitrace__view_choice *choice);

/* In the first read: each event, and each chain's summary once it is done. Then
 * the chains that the page links to, which are favoured. Those that return a
 * bool return false when out of memory. */
bool hitrace__view_survey(struct hitrace__view_choice *choice,
                          const struct hitrace__event *event);
void hitrace__view_rate(struct hitrace__view_choice *choice, uint64_t chain_id,
                        const struct hitrace__summary *summary);
bool hitrace__view_favour(struct hitrace__view_choice *choice,
                          uint64_t chain_id);
bool hitrace__view_decide(struct hitrace__view_choice *choice);

/* In the second read: whether a chain stays, and whether an event makes a row
 * that does. */
bool hitrace__view_keeps(const struct hitrace__view_choice *choice,
                         uint64_t chain_id);
bool hitrace__view_judge(struct hitrace__view_choice *choice,
                         const struct hitrace__event *event);

#endif
