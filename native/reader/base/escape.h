/* Writes recorded text so that it stays text. The result is valid UTF-8. */
#ifndef HITRACE_READER_ESCAPE_H
#define HITRACE_READER_ESCAPE_H

#include "reader/base/output.h"

/* As it is, with U+FFFD for each invalid byte. For protobuf strings. */
void hitrace__put_utf8(struct hitrace__output *out, struct hitrace__text text);

/* A JSON string with its quotes. It is also safe inside an HTML script. */
void hitrace__put_json(struct hitrace__output *out, struct hitrace__text text);

/* For one line of a terminal or log: control characters, line separators,
 * direction overrides and invalid bytes become \n, \r, \t, \xNN or \uNNNN. */
void hitrace__put_line(struct hitrace__output *out, struct hitrace__text text);

/* The same for a field of a text marker, where `|` and `\` are escaped too. */
void hitrace__put_field(struct hitrace__output *out, struct hitrace__text text);

#endif
