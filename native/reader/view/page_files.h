#ifndef HITRACE_READER_VIEW_PAGE_FILES_H
#define HITRACE_READER_VIEW_PAGE_FILES_H

/* All of the page but its data: the files of js/tools/view/page, joined. */
extern const char hitrace__page_start[];

#endif
