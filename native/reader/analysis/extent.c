#include "reader/analysis/extent.h"

void hitrace__extent_start(struct hitrace__recording_extent *extent,
                           const struct hitrace__reader *reader) {
  const int64_t started_ns = hitrace__reader_overview(reader).started_ns;
  *extent = (struct hitrace__recording_extent){started_ns, started_ns, 0};
}

size_t hitrace__count_processes(const struct hitrace__reader *reader) {
  const size_t sources = hitrace__reader_overview(reader).source_count;
  size_t count = 0;
  for (size_t at = 0; at < sources; at++) {
    const size_t index = hitrace__reader_source(reader, at)->process->index;
    if (index >= count) count = index + 1;
  }
  return count;
}
