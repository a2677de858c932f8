/* Writes a recording as one web page, for `hitrace view`. */
#ifndef HITRACE_READER_VIEW_PAGE_H
#define HITRACE_READER_VIEW_PAGE_H

#include "reader/view/page_job.h"

/* Returns 0, -ENOMEM, or -ECANCELED if `step` ended it. If events were left
 * out, `omission` gets a sentence that says so, with no line end. */
int hitrace__write_page(const struct hitrace__page_job *job,
                        struct hitrace__output *omission);

#endif
