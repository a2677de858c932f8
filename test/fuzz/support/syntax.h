/* Strict checks of what we write. They share no code with the product. */
#ifndef HITRACE_TEST_FUZZ_SYNTAX_H
#define HITRACE_TEST_FUZZ_SYNTAX_H

#include "fuzz.h"

bool is_utf8(struct input text);

/* Counts whole lines of UTF-8. Gives -1 if one is not, or holds a character
 * that would steer a terminal. */
long count_lines(struct input text);

bool is_json(struct input text);
/* JSON values with commas between them, and maybe one after the last. */
bool is_json_list(struct input text);

/* A schema lists paths of field numbers. "1.2{" is a message, "1.2s" a string,
 * and "1.2b" bytes. No other field may be length-delimited. */
bool is_protobuf(struct input bytes, const char *schema);

#endif
