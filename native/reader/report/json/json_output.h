/* `--json` for `report`, `chain` and `diff`. docs/reference/report.md has the
 * shapes. Each writes one indented object and a line end. */
#ifndef HITRACE_READER_JSON_OUTPUT_H
#define HITRACE_READER_JSON_OUTPUT_H

#include "reader/analysis/questions/diff.h"
#include "reader/report/report.h"

void hitrace__report_json(struct hitrace__output *out,
                          const struct hitrace__report *report);

/* Each row has a kept event. */
void hitrace__chain_json(struct hitrace__output *out,
                         const struct hitrace__chain *chain,
                         const struct hitrace__reader *reader);

void hitrace__diff_json(struct hitrace__output *out,
                        const struct hitrace__diff *diff,
                        const struct hitrace__routes *before,
                        const struct hitrace__routes *after);

#endif
