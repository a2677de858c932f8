/* Turns events into the rows and texts that js/tools/view/page/rows.js reads.
 */
#ifndef HITRACE_READER_VIEW_H
#define HITRACE_READER_VIEW_H

#include "reader/base/name_table.h"
#include "reader/stream/reader.h"
#include "reader/view/view_choice.h"

struct hitrace__view {
  struct hitrace__view_choice choice;
  /* The caller drains these. A text is a 32-bit size and that many bytes. Rows
   * number the texts from 1, and 0 is the empty one. */
  struct hitrace__output rows, texts;
  bool failed; /* out of memory */

  int64_t origin_ns;
  struct hitrace__name_table names;
  struct hitrace__map threads, serials;
  struct hitrace__output scratch;
};

void hitrace__view_init(struct hitrace__view *view,
                        struct hitrace__view_size limit);
void hitrace__view_free(struct hitrace__view *view);

/* Each reads some more events, and returns false at the end. Survey with one
 * reader, then write with another that has the same filter. */
bool hitrace__view_survey_step(struct hitrace__view *view,
                               struct hitrace__reader *reader);
bool hitrace__view_write_step(struct hitrace__view *view,
                              struct hitrace__reader *reader);

#endif
