/* What hitrace__write_page is asked for. */
#ifndef HITRACE_READER_VIEW_PAGE_JOB_H
#define HITRACE_READER_VIEW_PAGE_JOB_H

#include "reader/stream/reader.h"

/* What a page holds, in words. */
#define HITRACE__PAGE_LIMIT "2,000,000 events and 128 MB of text"

struct hitrace__page_job {
  struct hitrace__text title;
  /* The options that chose a part of the recording, as typed, or empty. */
  struct hitrace__text filter;
  /* Two unread readers of the same paths, with the same filter. The first read
   * finds out what fits, and the second writes it. The caller closes both. */
  struct hitrace__reader *survey, *reader;
  /* Called after each step of either reader, and for each piece of the page.
   * It drains `out`, which stays empty until both reads are over. Returning
   * false ends the job. */
  bool (*step)(void *context, const struct hitrace__reader *reader,
               struct hitrace__output *out);
  void *context;
  /* In place of HITRACE__PAGE_LIMIT, unless 0. */
  uint64_t max_events, max_text_bytes;
};

#endif
