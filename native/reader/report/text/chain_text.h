/* `hitrace chain` for a terminal. */
#ifndef HITRACE_READER_CHAIN_TEXT_H
#define HITRACE_READER_CHAIN_TEXT_H

#include "reader/analysis/chains.h"
#include "reader/report/layout/terminal.h"
#include "reader/stream/reader.h"

/* Each row has a kept event. `paths` is the recording as a shell needs it. */
void hitrace__draw_chain(struct hitrace__terminal *terminal,
                         const struct hitrace__chain *chain,
                         const struct hitrace__reader *reader, bool all,
                         const char *paths);

#endif
