#include "addon/reader/addon.h"

extern "C" {
#include "reader/perfetto.h"
#include "reader/report.h"
}

namespace hitrace {
namespace {

const Format perfetto_format("perfetto", &hitrace__perfetto_format);
const Format report_format("report", &hitrace__report_format);
const Format waterfall_format("waterfall", &hitrace__waterfall_format);

}  // namespace
}  // namespace hitrace
