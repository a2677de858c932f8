/* The slices of <hitrace/macros.h>. A chunk's first BEGIN from a place in the
 * source has the file and line, and its later ones point back to that. */
#include <errno.h>
#include <hitrace/macros.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/base/gate.h"
#include "core/event/event.h"
#include "core/record/writer.h"
#include "core/trace/meter.h"

const uint32_t *hitrace__gate_address(void) {
  return (const uint32_t *)&hitrace__gate_word;
}

static inline uint32_t number_of(const struct hitrace__site *site) {
  return __atomic_load_n(&site->number, __ATOMIC_RELAXED);
}

static inline struct hitrace__known_site *entry_of(
    struct hitrace__writer *writer, uint32_t number) {
  return &writer
              ->sites[number % (sizeof writer->sites / sizeof *writer->sites)];
}

/* NULL unless the writer may go on in the chunk that it has. */
static inline struct hitrace__writer *ready_writer(
    const struct hitrace__thread *self) {
  struct hitrace__writer *writer = self->writer;
  return writer != NULL && writer->gate == hitrace__gate() ? writer : NULL;
}

/* Notes the BEGIN that was just written, for the site's next ones. */
static void remember(struct hitrace__writer *writer, struct hitrace__site *site,
                     const struct hitrace__event *begin, uint16_t name) {
  static _Atomic uint32_t site_count;
  if (number_of(site) == 0) {
    __atomic_store_n(&site->number, ++site_count, __ATOMIC_RELAXED);
  }
  size_t size = hitrace__event_size(HITRACE__EVENT_BEGIN);
  for (size_t at = 0; at < begin->field_count; at++) {
    size += sizeof(struct hitrace__field_head) + begin->fields[at].key.size +
            begin->fields[at].value.size;
  }
  const uint32_t start = (uint32_t)(writer->published - hitrace__padded(size));
  const uint32_t number = number_of(site);
  *entry_of(writer, number) = (struct hitrace__known_site){
      number, name | (start + HITRACE__SHARES_FIELDS) << 16};
}

__attribute__((noinline)) static void begin_slowly(struct hitrace__site *site,
                                                   const char *name,
                                                   bool is_literal) {
  struct hitrace__thread *self = hitrace__self();
  const int64_t line = site->line;
  const struct hitrace__field place[] = {
      {HITRACE__FIELD_STRING, hitrace__text_of("code.file.path"),
       hitrace__cut(hitrace__text_of(site->file), HITRACE__MAX_NAME_SIZE)},
      {HITRACE__FIELD_INTEGER, hitrace__text_of("code.line.number"),
       hitrace__text_at((const char *)&line, sizeof line)}};
  const struct hitrace__event begin = {.type = HITRACE__EVENT_BEGIN,
                                       .flags = HITRACE_LEVEL_COMMERCIAL,
                                       .name = hitrace__text_of(name),
                                       .fields = place,
                                       .field_count = 2};
  const uint16_t offset = hitrace__record(self, &begin);
  if (offset != 0 && is_literal) remember(self->writer, site, &begin, offset);
}

void hitrace__site_begin(struct hitrace__site *site, const char *name,
                         bool is_literal) {
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__writer *writer = ready_writer(self);
  const uint32_t number = number_of(site);
  if (writer != NULL && number != 0) {
    const struct hitrace__known_site *known = entry_of(writer, number);
    if (known->number == number &&
        hitrace__append_quickly(self, writer, HITRACE__EVENT_BEGIN,
                                HITRACE_LEVEL_COMMERCIAL,
                                known->name_and_detail, 0)) {
      return;
    }
  }
  begin_slowly(site, name, is_literal);
}

void hitrace__site_beginf(struct hitrace__site *site, const char *format, ...) {
  const int saved_errno = errno;
  char name[HITRACE__MAX_NAME_SIZE + HITRACE__MAX_CHARACTER_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  if (format != NULL && vsnprintf(name, sizeof name, format, arguments) < 0) {
    name[0] = '\0';
  }
  va_end(arguments);
  errno = saved_errno;
  begin_slowly(site, name, false);
}

void hitrace__site_end(void) {
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__writer *writer = ready_writer(self);
  if (writer == NULL ||
      !hitrace__append_quickly(self, writer, HITRACE__EVENT_END,
                               HITRACE_LEVEL_COMMERCIAL, 0, 0)) {
    hitrace__record_end(self);
  }
}
