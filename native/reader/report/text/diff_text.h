/* `hitrace diff` for a terminal. */
#ifndef HITRACE_READER_DIFF_TEXT_H
#define HITRACE_READER_DIFF_TEXT_H

#include "reader/analysis/questions/diff.h"
#include "reader/report/layout/terminal.h"

void hitrace__draw_diff(struct hitrace__terminal *terminal,
                        const struct hitrace__diff *diff,
                        const struct hitrace__routes *before,
                        const struct hitrace__routes *after, bool all);

/* "+35%": how much its median grew. */
const char *hitrace__shown_growth(struct hitrace__terminal *terminal,
                                  const struct hitrace__route_change *change);

#endif
