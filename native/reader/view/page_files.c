/* The assembler embeds the page's files, so that no build needs a generator. A
 * new module must be listed here. */
#include "reader/view/page_files.h"

/* Found from native/, which is on the include path. */
#define PAGE "reader/../../js/tools/view/page/"
#define TEXT(text) ".ascii \"" text "\\n\"\n"
#define EMBED(name) ".incbin \"" PAGE name "\"\n"
#define MODULE(name) \
  TEXT("'/" name "'(module, require) {") EMBED(name ".js") TEXT("},")

/* clang-format off */
__asm__(
    ".pushsection .rodata\n"
    ".globl hitrace__page_start\n"
    ".hidden hitrace__page_start\n"
    "hitrace__page_start:\n"
    EMBED("head.html")
    TEXT("<style>")
    EMBED("style.css")
    TEXT("</style>")
    TEXT("<script>{")
    TEXT("const modules = {")
    MODULE("app")
    MODULE("base/address")
    MODULE("base/controls")
    MODULE("base/dom")
    MODULE("base/list")
    MODULE("base/pen")
    MODULE("base/theme")
    MODULE("base/ticks")
    MODULE("base/wording")
    MODULE("data/chains")
    MODULE("data/columns")
    MODULE("data/pasted")
    MODULE("data/recording")
    MODULE("data/rows")
    MODULE("data/search")
    MODULE("loader")
    MODULE("main")
    MODULE("parts/causes")
    MODULE("parts/chain-list")
    MODULE("parts/details")
    MODULE("parts/latency-plot")
    MODULE("parts/latency")
    MODULE("parts/row-list")
    MODULE("parts/small-plots")
    MODULE("parts/waterfall")
    MODULE("timeline/arrows")
    MODULE("timeline/gestures")
    MODULE("timeline/lanes")
    MODULE("timeline/paint-counter")
    MODULE("timeline/paint-frame")
    MODULE("timeline/paint-lane")
    MODULE("timeline/strip")
    MODULE("timeline/timeline")
    MODULE("timeline/tracks")
    MODULE("timeline/viewport")
    MODULE("views/flame")
    MODULE("views/lists")
    MODULE("views/overview")
    MODULE("views/request")
    MODULE("views/route")
    MODULE("views/timeline")
    TEXT("};")
    TEXT("const loader = {};")
    TEXT("modules['/loader'](loader);")
    TEXT("loader.exports(modules);")
    TEXT("}</script>")
    EMBED("body.html")
    ".byte 0\n"
    ".popsection\n");
/* clang-format on */
