#include <strings.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/sink.h"
#include "common/values.h"
#include "reader/export/folded.h"
#include "reader/export/perfetto.h"

static const struct hitrace__option options[] = {
    {"format", 'f', "FORMAT",
     "One of those below (default: by FILE's extension, else text)"},
    {"output", 'o', "FILE", "Write here, not to stdout"},
    {0},
};

/* The first is the default. */
static const struct format {
  const char *name;
  const struct hitrace__format *writer;
  const char *extensions; /* an output file that ends in one chooses it */
  enum hitrace__reading reading;
  bool is_binary;      /* it is never written to a terminal */
  const char *if_none; /* to say if it wrote nothing of some events */
} formats[] = {
    {"text", &hitrace__text_format, ".txt", HITRACE__WITHOUT_PARENTS, false,
     NULL},
    {"json", &hitrace__json_format, ".json", HITRACE__READ_PLAINLY, false,
     NULL},
    {"perfetto", &hitrace__perfetto_format, ".pftrace|.perfetto-trace|.pb",
     HITRACE__READ_PLAINLY, true, NULL},
    {"log", &hitrace__log_format, ".log", HITRACE__WITHOUT_PARENTS, false,
     "none of the events is a log line"},
    {"folded", &hitrace__folded_format, ".folded", HITRACE__WITHOUT_PARENTS,
     false, "there are no samples; 'hitrace record --profile' takes them"},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

static const struct format *format_for(const char *name,
                                       const char *extension) {
  const struct hitrace__text wanted =
      hitrace__text_of(name != NULL ? name : extension);
  for (size_t at = 0; at < FORMAT_COUNT; at++) {
    const struct format *format = &formats[at];
    if (hitrace__parse_choice(
            wanted, name != NULL ? format->name : format->extensions) >= 0) {
      return format;
    }
  }
  return name != NULL ? NULL : formats;
}

/* Returns NULL after a misuse. */
static const struct format *choose_format(struct hitrace__call *call) {
  const char *name = hitrace__value_of(call, "format");
  const char *file = hitrace__value_of(call, "output");
  const char *extension = file != NULL ? strrchr(file, '.') : NULL;
  const struct format *format = format_for(name, extension);
  if (format == NULL) {
    const char *names = formats[0].name;
    for (size_t at = 1; at < FORMAT_COUNT; at++) {
      names =
          hitrace__phrase(&call->terminal, "%s, %s", names, formats[at].name);
    }
    (void)hitrace__misuse(call, "unknown format \"%s\"; use %s", name, names);
  } else if (name == NULL && extension != NULL &&
             strcasecmp(extension, ".html") == 0) {
    (void)hitrace__misuse(call, "'hitrace view' writes the web page");
  } else if (format->is_binary && (file == NULL || strcmp(file, "-") == 0) &&
             isatty(STDOUT_FILENO)) {
    (void)hitrace__misuse(call, "the %s format is binary; add -o FILE", name);
  } else {
    return format;
  }
  return NULL;
}

static int write_export(const struct hitrace__selection *selection,
                        const struct format *format,
                        struct hitrace__reader *reader) {
  struct hitrace__sink sink;
  hitrace__open_sink(&sink, hitrace__value_of(selection->call, "output"));
  hitrace__drain_export(&sink, format->writer, reader);
  int status = hitrace__close_sink(&sink);
  if (sink.is_closed) return status;
  hitrace__say_losses(reader);
  status = hitrace__say_problems(reader, 0);
  if (hitrace__reader_overview(reader).events_passed == 0) {
    status |= hitrace__say_empty(selection, "events");
  } else if (sink.size == 0 && format->if_none != NULL) {
    hitrace__say("%s", format->if_none);
  }
  return status;
}

static int run(struct hitrace__call *call) {
  const struct format *format = choose_format(call);
  if (format == NULL) return HITRACE__EXIT_MISUSE;
  struct hitrace__selection selection;
  struct hitrace__reader *reader = NULL;
  int status = hitrace__select_words(&selection, call);
  if (status == 0) {
    status = hitrace__open_selection(&selection, format->reading, &reader);
  }
  if (status == 0) status = write_export(&selection, format, reader);
  hitrace__reader_close(reader);
  hitrace__selection_free(&selection);
  return status;
}

const struct hitrace__command hitrace__export_command = {
    .name = "export",
    .summary = "Write a recording in a format that other tools read",
    .usage = "hitrace export [DIR...] [--format FORMAT] [-o FILE] [options]",
    .options = {options, hitrace__query_options, hitrace__range_options},
    .details =
        "Formats:\n"
        "  text      Markers as OpenHarmony's ftrace text\n"
        "  json      Chrome trace JSON, for Perfetto and Chrome DevTools\n"
        "  perfetto  Perfetto's protobuf, for ui.perfetto.dev\n"
        "  log       The log lines of all processes, in time order\n"
        "  folded    The samples of --profile, for flame-graph tools",
    .run = run,
};
