#include "reader/view/page.h"

#include <errno.h>
#include <stdlib.h>

#include "reader/analysis/questions/delays.h"
#include "reader/report/wording.h"
#include "reader/view/findings.h"
#include "reader/view/page_files.h"
#include "reader/view/view_choice.h"

enum { MAX_EVENTS = 2000000, MAX_TEXT_BYTES = 128000000 };

/* What one read of the recording works out. */
struct models {
  struct hitrace__recording_extent extent;
  struct hitrace__stacks stacks;
  struct hitrace__chains *chains;
  struct hitrace__routes *routes;
};

struct page {
  struct hitrace__sheet sheet;
  struct hitrace__view_choice choice;
  struct models models;
  struct hitrace__stalls stalls;
  struct hitrace__deaths deaths;
  struct hitrace__page_rows rows;
  struct hitrace__page_chains chains;
  struct hitrace__page_samples samples;
  struct hitrace__cells cells;
};

/* Returns whether it reached the end with nothing amiss. */
static bool read_all(struct page *page, struct hitrace__reader *reader,
                     struct hitrace__chains_options options,
                     void (*take)(struct page *, const struct hitrace__event *,
                                  bool is_shown)) {
  struct models *models = &page->models;
  struct hitrace__sheet *sheet = &page->sheet;
  options.context = page;
  options.stacks = &models->stacks;
  hitrace__extent_start(&models->extent, reader);
  sheet->origin_ns = models->extent.started_ns;
  models->chains = hitrace__chains_new(&options);
  models->routes = hitrace__routes_new(reader == sheet->job->reader);
  sheet->failed |= models->chains == NULL || models->routes == NULL;
  const struct hitrace__event *event = NULL;
  for (size_t count = 1; !sheet->failed && hitrace__reader_step(reader, &event);
       count++) {
    if (event != NULL) {
      const bool is_shown = !hitrace__is_background(reader, event);
      if (is_shown) hitrace__extent_take(&models->extent, event);
      hitrace__stacks_take(&models->stacks, event);
      take(page, event, is_shown);
    }
    const bool is_due = count % HITRACE__STEP_EVENTS == 0;
    if (is_due && !hitrace__sheet_flush(sheet, reader)) return false;
  }
  sheet->failed = sheet->failed || !hitrace__chains_finish(models->chains) ||
                  !hitrace__routes_finish(models->routes) ||
                  models->stacks.failed;
  return hitrace__sheet_flush(sheet, reader);
}

static void free_models(struct models *models) {
  hitrace__chains_free(models->chains);
  hitrace__routes_free(models->routes);
  hitrace__stacks_free(&models->stacks);
  models->chains = NULL;
  models->routes = NULL;
  hitrace__stacks_init(&models->stacks);
}

static void survey_event(struct page *page, const struct hitrace__event *event,
                         bool is_shown) {
  page->sheet.failed |= is_shown && !hitrace__view_survey(&page->choice, event);
  hitrace__chains_take(page->models.chains, event);
}

static void survey_chain(void *context, const struct hitrace__chain *chain) {
  struct page *page = context;
  hitrace__view_rate(&page->choice, chain->id, chain->summary);
  hitrace__cells_survey(&page->cells, chain->summary);
  hitrace__routes_add(page->models.routes, chain);
}

/* The first read finds out what fits. */
static bool survey(struct page *page) {
  const struct hitrace__chains_options options = {.done = survey_chain};
  if (!read_all(page, page->sheet.job->survey, options, survey_event)) {
    return false;
  }
  bool is_whole = true;
  for (size_t at = 0; at < hitrace__route_count(page->models.routes); at++) {
    const struct hitrace__route *route =
        hitrace__route_at(page->models.routes, at);
    is_whole &= hitrace__view_favour(&page->choice, route->typical_chain);
    is_whole &= hitrace__view_favour(&page->choice, route->slowest_chain);
  }
  page->sheet.failed |= !is_whole || !hitrace__view_decide(&page->choice);
  hitrace__cells_size(&page->cells);
  free_models(&page->models);
  return !page->sheet.failed;
}

static void collect_event(struct page *page, const struct hitrace__event *event,
                          bool is_shown) {
  hitrace__stalls_take(&page->stalls, event);
  hitrace__deaths_take(&page->deaths, event);
  struct hitrace__row *node = hitrace__chains_take(page->models.chains, event);
  if (!is_shown) return;
  struct hitrace__watched watched;
  if (hitrace__view_judge(&page->choice, event)) {
    const int32_t arrival = hitrace__page_rows_add(&page->rows, event);
    if (node != NULL) node->user = (uint64_t)arrival + 1;
  } else if (hitrace__read_watch(event, &watched) &&
             watched.kind == HITRACE__WATCHED_SAMPLE) {
    const bool is_kept = hitrace__view_keeps(&page->choice, watched.chain);
    hitrace__page_samples_add(&page->samples,
                              hitrace__stack_of(&page->models.stacks, event),
                              is_kept ? watched.chain : 0);
  }
}

static enum hitrace__interest interest_in(void *context, uint64_t chain_id) {
  const struct page *page = context;
  return hitrace__view_keeps(&page->choice, chain_id)
             ? HITRACE__EXPLAIN_WITH_TREE
             : HITRACE__EXPLAIN_CHAIN;
}

static void collect_chain(void *context, const struct hitrace__chain *chain) {
  struct page *page = context;
  const uint32_t route = hitrace__routes_add(page->models.routes, chain);
  hitrace__cells_add(&page->cells, route, chain->summary);
  if (hitrace__view_keeps(&page->choice, chain->id)) {
    hitrace__page_chains_add(&page->chains, chain, route);
  }
}

static void collect_stalls(struct page *page) {
  hitrace__stalls_with_delays(&page->stalls, page->models.chains,
                              page->sheet.job->reader);
  const struct hitrace__stall *stall = page->stalls.list.items;
  for (size_t left = page->stalls.list.count; left > 0; left--, stall++) {
    hitrace__page_rows_add_stall(
        &page->rows, stall, hitrace__page_stack(&page->samples, stall->stack));
  }
}

static bool collect(struct page *page) {
  struct hitrace__sheet *sheet = &page->sheet;
  const struct hitrace__chains_options options = {.interest = interest_in,
                                                  .done = collect_chain};
  if (!read_all(page, sheet->job->reader, options, collect_event)) return false;
  collect_stalls(page);
  hitrace__deaths_finish(&page->deaths, sheet->job->reader);
  sheet->failed |= page->stalls.failed || page->deaths.failed;
  hitrace__page_rows_sort(&page->rows);
  if (sheet->failed) return false;
  hitrace__page_chains_join(&page->chains, &page->rows, &page->samples);
  return !sheet->failed;
}

static void put_omission(struct hitrace__output *out,
                         const struct hitrace__view_choice *choice) {
  if (choice->omitted == 0) return;
  const uint64_t all = choice->kept.events + choice->omitted;
  hitrace__put(out, hitrace__grouped(choice->omitted).text);
  hitrace__put(out, " of ");
  hitrace__put(out, hitrace__counted(all, "event", NULL).text);
  hitrace__put(out, " are left out, as a page holds " HITRACE__PAGE_LIMIT
                    ". It keeps the slowest, failed and unfinished chains, and "
                    "its routes count all. To see others, use --chain, --name, "
                    "--from or --to.");
}

static void put_page(struct page *page, struct hitrace__output *omission) {
  struct hitrace__sheet *sheet = &page->sheet;
  put_omission(omission, &page->choice);
  sheet->failed |= omission->failed;
  hitrace__put(&sheet->out, hitrace__page_start);
  hitrace__put_findings(sheet, &(struct hitrace__findings){
                                   .extent = &page->models.extent,
                                   .routes = page->models.routes,
                                   .stalls = &page->stalls,
                                   .deaths = &page->deaths,
                                   .rows = &page->rows,
                                   .cells = &page->cells,
                                   .samples = &page->samples,
                                   .omission = {omission->data, omission->size},
                               });
  hitrace__put_page_rows(&page->rows);
  hitrace__put_page_chains(&page->chains);
  hitrace__put_cells(&page->cells);
  hitrace__put_samples(&page->samples);
  hitrace__put_texts(sheet);
  /* By this the page knows that it has not been cut short. */
  hitrace__put(&sheet->out, "<template id=\"end\"></template>\n");
  hitrace__sheet_flush(sheet, sheet->job->reader);
}

int hitrace__write_page(const struct hitrace__page_job *job,
                        struct hitrace__output *omission) {
  struct page *page = calloc(1, sizeof *page);
  if (page == NULL) return -ENOMEM;
  struct hitrace__sheet *sheet = &page->sheet;
  const struct hitrace__view_size limit = {
      job->max_events != 0 ? job->max_events : MAX_EVENTS,
      job->max_text_bytes != 0 ? job->max_text_bytes : MAX_TEXT_BYTES};
  sheet->job = job;
  hitrace__name_table_init(&sheet->texts);
  hitrace__view_choice_init(&page->choice, limit);
  hitrace__stacks_init(&page->models.stacks);
  hitrace__stalls_init(&page->stalls, &page->models.stacks);
  hitrace__deaths_init(&page->deaths, &page->models.stacks);
  hitrace__page_rows_init(&page->rows, sheet);
  hitrace__page_chains_init(&page->chains, sheet);
  hitrace__page_samples_init(&page->samples, sheet);
  hitrace__cells_init(&page->cells, sheet);

  if (survey(page) && collect(page)) put_page(page, omission);
  const int error = sheet->is_cancelled ? -ECANCELED : 0;
  const int result = sheet->failed ? -ENOMEM : error;

  hitrace__cells_free(&page->cells);
  hitrace__page_samples_free(&page->samples);
  hitrace__page_chains_free(&page->chains);
  hitrace__page_rows_free(&page->rows);
  hitrace__deaths_free(&page->deaths);
  hitrace__stalls_free(&page->stalls);
  free_models(&page->models);
  hitrace__view_choice_free(&page->choice);
  hitrace__name_table_free(&sheet->texts);
  free(sheet->scratch.data);
  free(sheet->out.data);
  free(page);
  return result;
}
