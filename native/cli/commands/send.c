/* The options and help of `send`. Its work needs HTTP and TLS: see js/cli. */
#include "cli/commands/commands.h"
#include "cli/selection.h"

const struct hitrace__option hitrace__send_options[] = {
    {"otlp", 0, "URL", "Send spans to this OTLP/HTTP endpoint"},
    {"zipkin", 0, "URL", "Send spans to this Zipkin v2 endpoint"},
    {"json", 0, NULL, "Send OTLP's JSON, not protobuf"},
    {"gzip", 0, NULL, "Compress requests"},
    {"sample", 0, "SHARE", "Send this share of chains, such as 0.01"},
    {"idle", 0, "TIME",
     "Take a live chain as over after this much quiet (default: 5s)"},
    {"hung-after", 0, "TIME",
     "Send a slice as unfinished once it has been open this long (default: "
     "30s)"},
    {0},
};

static const struct hitrace__option options[] = {
    {"follow", 'f', NULL, "Keep sending; resume after a restart"},
    {"checkpoint", 0, "DIR",
     "Where --follow keeps its place (default: ~/.local/state/hitrace)"},
    {0},
};

bool hitrace__sends(const struct hitrace__call *call) {
  return hitrace__value_of(call, "otlp") != NULL ||
         hitrace__value_of(call, "zipkin") != NULL;
}

const struct hitrace__command hitrace__send_command = {
    .name = "send",
    .summary =
        "Send a recording to Jaeger, Tempo, Zipkin or an OpenTelemetry "
        "Collector",
    .usage = "hitrace send [DIR...] --otlp URL | --zipkin URL [options]",
    .options = {hitrace__send_options, hitrace__query_options, options},
    .details =
        "A chain that meets any of --slower-than, --failed and --sample is "
        "sent whole. With none\n"
        "of them, everything is. --name and --where narrow either choice.\n"
        "A URL with no path gets /v1/traces or /api/v2/spans.\n\n"
        "OTEL_EXPORTER_OTLP_ENDPOINT, _HEADERS, _TIMEOUT and _CERTIFICATE work "
        "as usual.\n\n"
        "Examples:\n"
        "  hitrace send trace --otlp http://localhost:4318\n"
        "  hitrace send trace --otlp http://localhost:4318 --follow "
        "--slower-than 250ms --failed",
};
