/* The options and help of `capture`, which are those of OpenHarmony's command.
 * Its work is in js/cli. */
#include "cli/commands/commands.h"

static const struct hitrace__option options[] = {
    {"time", 't', "SECONDS", "Capture this long (default 5)"},
    {"trace_begin", 0, NULL, "Start a capture, and leave it running"},
    {"trace_dump", 0, NULL, "Print what it holds so far"},
    {"trace_finish", 0, NULL, "End it, and print it"},
    {"trace_finish_nodump", 0, NULL, "End it, and discard it"},
    {"buffer_size", 'b', "KB",
     "Room for each process, 256 to 1048576 (default 18432)"},
    {"overwrite", 0, NULL, "When full, drop the newest events, not the oldest"},
    {"output", 'o', "FILE", "Write here, not to stdout"},
    {"text", 0, NULL, "Print ftrace text (the default)"},
    {"raw", 0, NULL,
     "Keep the recording itself, in the directory that -o names"},
    {"trace_level", 0, "LEVEL", "Set the lowest level: D, I, C or M"},
    {"get_level", 0, NULL, "Show the lowest level"},
    {"list_categories", 'l', NULL, "List the tags"},
    {0},
};

const struct hitrace__command hitrace__capture_command = {
    .name = "capture",
    .summary =
        "Capture your running processes, with OpenHarmony's flags: hitrace -t "
        "5 app",
    .usage = "hitrace [capture] [options] [app] [ohos]",
    .options = {options},
    .details =
        "Either tag takes every marker. HITRACE_CONTROL=DIR moves the control "
        "directory.",
};
