#include "core/log/log_line.h"

#include "common/format.h"
#include "common/log_escape.h"
#include "core/os/os.h"

enum { ID_WIDTH = 5, COLUMN_WIDTH = 31, DOMAIN_DIGITS = 5, MAX_DIGITS = 20 };
enum style { STYLE_MESSAGE, STYLE_COLUMN, STYLE_JSON };

static const char lower_digits[] = "0123456789abcdef";
static const char upper_digits[] = "0123456789ABCDEF";

static bool is_json;
/* The process's column or JSON value, ready to copy. */
static char process[(COLUMN_WIDTH + 1) * HITRACE__LOG_MAX_ESCAPE_SIZE];
static size_t process_size;

/* Each put function returns the end of what it wrote. */
static inline char *put_bytes(char *at, const char *bytes, size_t size) {
  memcpy(at, bytes, size);
  return at + size;
}

static inline char *put(char *at, const char *string) {
  return put_bytes(at, string, strlen(string));
}

static inline char *put_number(char *at, uint64_t number, unsigned base,
                               size_t width, char padding) {
  char digits[MAX_DIGITS];
  size_t count = 0;
  do {
    digits[count++] = lower_digits[number % base];
    number /= base;
  } while (number != 0);
  for (; width > count; width--) *at++ = padding;
  while (count > 0) *at++ = digits[--count];
  return at;
}

static inline char *put_decimal(char *at, uint32_t number) {
  return put_number(at, number, 10, 0, 0);
}

static inline char *put_hex(char *at, uint64_t number, size_t width) {
  return put_number(at, number, 16, width, '0');
}

static char *end_column(char *at, const char *start, size_t width) {
  const size_t used = (size_t)(at - start);
  const size_t padding = (used < width ? width - used : 0) + 2;
  memset(at, ' ', padding);
  return at + padding;
}

static char *put_escape(char *at, uint32_t code, bool is_wide) {
  switch (code) {
    case '\n':
      return put(at, "\\n");
    case '\r':
      return put(at, "\\r");
    case '\t':
      return put(at, "\\t");
    case '"':
      return put(at, "\\\"");
    case '\\':
      return put(at, "\\\\");
    default:
      return put_hex(put(at, is_wide ? "\\u" : "\\x"), code, is_wide ? 4 : 2);
  }
}

static inline bool is_plain(uint8_t byte, enum style style) {
  if (byte < ' ' || byte > '~' || byte == '[') return false;
  if (style == STYLE_JSON) return byte != '"' && byte != '\\';
  return style == STYLE_MESSAGE || byte != ' ';
}

/* Takes one character that is not plain off `text`. */
static char *put_character(char *at, struct hitrace__text *text,
                           enum style style) {
  const char *const bytes = text->data;
  uint32_t code = 0;
  const size_t size = hitrace__decode_utf8(bytes, text->size, &code);
  /* Two spaces in a row would start the next column. */
  const bool escapes = hitrace__disturbs_a_line(code) || code == '"' ||
                       code == '\\' ||
                       hitrace__mimics_prefix(bytes, text->size) ||
                       (code == ' ' && text->size > 1 && bytes[1] == ' ');
  const size_t taken = size != 0 ? size : 1;
  *text = hitrace__text_at(bytes + taken, text->size - taken);
  if (size == 0) {
    return style == STYLE_JSON ? put(at, "\\ufffd")
                               : put_escape(at, (uint8_t)bytes[0], false);
  }
  return escapes ? put_escape(at, code, style == STYLE_JSON || size > 1)
                 : put_bytes(at, bytes, size);
}

/* Takes off `text` as many whole characters as fit before `end`. */
static inline char *put_text(char *at, const char *end,
                             struct hitrace__text *text, enum style style) {
  for (;;) {
    const size_t room = (size_t)(end - at);
    const size_t most = text->size < room ? text->size : room;
    size_t size = 0;
    while (size < most && is_plain((uint8_t)text->data[size], style)) size++;
    at = put_bytes(at, text->data, size);
    *text = hitrace__text_at(text->data + size, text->size - size);
    if (text->size == 0 || end - at < HITRACE__LOG_MAX_ESCAPE_SIZE) return at;
    at = put_character(at, text, style);
  }
}

static inline char *put_name(char *at, struct hitrace__text name,
                             enum style style) {
  return put_text(at, at + name.size * HITRACE__LOG_MAX_ESCAPE_SIZE, &name,
                  style);
}

void hitrace__log_line_start(bool as_json) {
  const struct hitrace__text name =
      hitrace__cut(hitrace__text_of(hitrace__os_process_name()), COLUMN_WIDTH);
  char *at = put_name(process, name, as_json ? STYLE_JSON : STYLE_COLUMN);
  if (!as_json) at = end_column(at, process, COLUMN_WIDTH);
  process_size = (size_t)(at - process);
  is_json = as_json;
}

void hitrace__log_date(time_t second, char date[HITRACE__LOG_DATE_ROOM]) {
  struct tm parts = {0};
  (is_json ? gmtime_r : localtime_r)(&second, &parts);
  if (strftime(date, HITRACE__LOG_DATE_ROOM,
               is_json ? "%Y-%m-%dT%H:%M:%S." : "%m-%d %H:%M:%S.",
               &parts) == 0) {
    date[0] = '\0';
  }
}

static char *put_time(char *at, const struct hitrace__log_origin *origin) {
  return put_number(put(at, origin->date), origin->millisecond, 10, 3, '0');
}

static char *put_columns(char *at, const struct hitrace__log_entry *entry,
                         const struct hitrace__log_origin *origin) {
  at = put(put_time(at, origin), "  ");
  at = put(put_number(at, origin->pid, 10, ID_WIDTH, ' '), "-");
  char *const source = end_column(put_decimal(at, origin->tid), at, ID_WIDTH);

  at = put(source, entry->type == HITRACE__LOG_APP ? "A" : "C");
  for (int digit = DOMAIN_DIGITS - 1; digit >= 0; digit--) {
    *at++ = upper_digits[entry->domain >> 4 * digit & 0xf];
  }
  at = put_name(put(at, "/"), entry->tag, STYLE_COLUMN);
  at = put_bytes(end_column(at, source, COLUMN_WIDTH), process, process_size);
  *at++ = "DIWEF"[entry->level - HITRACE__LOG_DEBUG];
  return put(at, "  ");
}

static char *put_prefix(char *at, const HiTraceId *id) {
  at = put_hex(put(at, "["), id->chainId, HITRACE__CHAIN_DIGITS);
  if (!(id->flags & HITRACE_FLAG_DONOT_CREATE_SPAN)) {
    at = put_hex(put(at, " "), id->spanId, 0);
    at = put_hex(put(at, " "), id->parentSpanId, 0);
  }
  return put(at, "]");
}

static char *put_members(char *at, const struct hitrace__log_entry *entry,
                         const struct hitrace__log_origin *origin) {
  static const char *const levels[] = {"debug", "info", "warn", "error",
                                       "fatal"};
  at = put_time(put(at, "{\"time\":\""), origin);
  at = put(put(at, "Z\",\"level\":\""),
           levels[entry->level - HITRACE__LOG_DEBUG]);
  at = put_decimal(put(at, "\",\"pid\":"), origin->pid);
  at = put_decimal(put(at, ",\"tid\":"), origin->tid);
  at = put_bytes(put(at, ",\"process\":\""), process, process_size);
  at = put_decimal(put(at, "\",\"domain\":"), entry->domain);
  return put_name(put(at, ",\"tag\":\""), entry->tag, STYLE_JSON);
}

static char *put_id_members(char *at, const hitrace_context *context) {
  const HiTraceId *id = &context->id;
  at = put_hex(put(at, "\",\"trace_id\":\""), context->trace_high, 16);
  at = put_hex(at, hitrace__trace_low(id->chainId, context->trace_bits), 16);
  at = put(at, "\",\"chain_id\":\"");
  at = put_hex(at, id->chainId, HITRACE__CHAIN_DIGITS);
  at = put_hex(put(at, "\",\"span\":\""), id->spanId, 0);
  return put_hex(put(at, "\",\"parent_span\":\""), id->parentSpanId, 0);
}

void hitrace__log_lay_out(struct hitrace__log_line *line,
                          const struct hitrace__log_entry *entry,
                          const struct hitrace__log_origin *origin,
                          const hitrace_context *context) {
  const bool shows_id =
      context->id.valid && !(context->id.flags & HITRACE_FLAG_DISABLE_LOG);
  const char *const end = line->bytes + line->room;
  struct hitrace__text message = entry->message;
  char *at = line->bytes;
  if (is_json) {
    static const char ending[] = "\"}\n";
    at = put_members(at, entry, origin);
    if (shows_id) at = put_id_members(at, context);
    at = put(at, "\",\"message\":\"");
    at = put(put_text(at, end - strlen(ending), &message, STYLE_JSON), ending);
  } else {
    at = put_columns(at, entry, origin);
    if (shows_id) at = put_prefix(at, &context->id);
    if (entry->type == HITRACE__LOG_CORE) {
      const size_t own = hitrace__own_words_size(message.data, message.size);
      at = put_bytes(at, message.data, own);
      message = hitrace__text_at(message.data + own, message.size - own);
    }
    at = put(put_text(at, end - 1, &message, STYLE_MESSAGE), "\n");
  }
  line->size = (size_t)(at - line->bytes);
  line->is_cut = message.size != 0;
}
