/* The inside of a reader. Only its own parts include this:
 *
 *   catalog.c   finds files, and lines up their clocks
 *   processes.c keeps processes and threads
 *   file.c      reads and checks a file's header
 *   scan.c      finds a file's new chunks
 *   shelves.c   reads the events that a ring kept
 *   history.c   adds those, and the chunks of older copies
 *   queue.c     gives each writer its chunks
 *   losses.c    knows what is missing, and which ends that can hide
 *   chunks.c    copies a chunk safely
 *   decode.c    turns a writer's chunks into events
 *   merge.c     orders all writers' events by time
 *   slices.c    pairs begins with ends
 *   spans.c     finds parents
 *   position.c  saves and resumes
 *   reader.c    opens, filters and closes
 */
#ifndef HITRACE_READER_STATE_H
#define HITRACE_READER_STATE_H

#include "common/format.h"
#include "common/watch.h"
#include "reader/base/name_table.h"
#include "reader/stream/reader_types.h"
#include "reader/stream/slices.h"

/* Later times are damage. The bound keeps every sum of times in range. */
#define HITRACE__LATEST_NS (INT64_C(1) << 59)

struct process {
  struct hitrace__process info;
  struct slice *open_slices;
  /* Any async slice that began by then can have lost its end. */
  int64_t ends_lost_until_ns;
  size_t file_count, unfinished_files;
  /* The file that finished last. */
  struct file *last_file;
};

/* What was last seen at one place in a file. */
struct slot {
  uint64_t sequence;
  struct writer *writer;
  uint32_t size, events;
  uint32_t events_loaded;
};

struct losses {
  /* As the header last had them. */
  bool keeps_ends;
  uint32_t shelves_cleared;
  uint64_t overwritten;
  int64_t lost_ns;
  uint32_t lost_ends[HITRACE__LOST_END_WORDS];

  uint64_t overwritten_at_first;
  /* Overwritten events that the shelves or an older copy gave back. */
  uint64_t recovered;
  /* The shelves were read, so the overwriting before that hid no end. */
  bool is_bridged;
  /* Except of async slices that began by then, and that no shelf has. */
  int64_t unvouched_until_ns;
};

/* In `vouched`, stands for every offset of a chunk. */
enum { WHOLE_CHUNK = 0 };

struct file {
  struct hitrace__source info;
  struct hitrace__death_note death;
  struct process *process;
  int fd;      /* -1 while it is not needed */
  bool gone;   /* it could not be opened again */
  bool locked; /* a writer has it, so its chunks can change under us */
  uint32_t chunk_size, chunk_count;
  uint32_t boot;
  int64_t shift_ns; /* from its boot's clock to the timeline */
  int64_t overwritten_ns;
  int64_t horizon_ns; /* later events wait for a refresh */
  struct hitrace__array slots;
  struct hitrace__map writers; /* by number, to struct writer * */
  size_t busy_writers;
  /* Snapshots of one recording read as one file. Those before the newest are in
   * no list but this, and `age` counts them from 1. */
  struct file *older_copy;
  uint32_t age;
  /* From the sequence and offset of each kept event, to the `age` of the newest
   * copy that kept it. Its slice was open until that copy's chunks begin. */
  struct hitrace__map vouched;
  struct losses losses;
  bool scanned;
  bool can_grow;
  struct file *finished_before; /* of the same process */
  bool finished;                /* no more events will come */
  bool closed;                  /* nor will any NO_END */
  bool closed_before;           /* at the position that was resumed from */
  bool damaged, cut;            /* already reported */
  /* For `missed`: events read before resuming, and since. */
  uint64_t read_before;
  uint64_t read_again;
  uint64_t read_new;
  uint64_t loaded_then_overwritten;
  uint64_t overwritten_at_scan;
  uint64_t missed_this_run;
};

/* The first `size` bytes of a chunk. A chunk that grows is queued again. */
struct chunk {
  uint64_t sequence;
  uint64_t base_ns;
  unsigned char *bytes; /* NULL until it is loaded */
  struct file *copy;    /* the one that has it */
  uint32_t index, writer, size, events;
  /* Not 0 for a kept event alone: where it was in the chunk of `sequence`. */
  uint32_t kept_offset;
  bool lost;
  bool after_gap;
  bool is_bridged; /* kept events say what was open through a gap before it */
  bool ends_early; /* a gap follows it */
  bool cut;        /* the file ends inside it */
};

struct scan {
  struct hitrace__array chunks; /* new or grown, in order */
  uint64_t newest_sequence;
  size_t outrun;            /* chunks that the ring reused while we looked */
  uint32_t shelves_cleared; /* before we looked */
};

struct place {
  uint64_t sequence;
  uint32_t offset;
};

struct writer {
  struct file *file;
  uint32_t number;
  struct hitrace__array queue;
  size_t queue_start;
  uint64_t newest_sequence;
  bool gap_ahead;

  struct chunk chunk;
  uint32_t offset;
  uint32_t events_decoded;
  uint32_t next_ordinal;
  int64_t base_ns, wall_base_ns;
  int64_t latest_ns; /* of the events given out */
  int64_t limit_ns;  /* a later time in this chunk is damage */
  /* Its id and thread carry over from one event to the next. */
  struct hitrace__event event;
  bool has_event;

  struct slice *stack;
  struct place passed; /* the latest event given out, now or before resuming */
};

/* A writer's next event, or with no writer, the end of a process. */
struct turn {
  int64_t time_ns;
  uint64_t rank; /* settles ties */
  struct writer *writer;
  struct process *process;
};

struct boot {
  int64_t wall_offset_ns;
  bool has_live_file;
};

struct hitrace__reader {
  struct hitrace__overview overview;
  bool follow;        /* until the last refresh */
  bool expects_files; /* it was not opened to follow */
  struct hitrace__name_table roots, known_paths, boot_ids;
  struct hitrace__name_table strings; /* keeps the texts of process.h */
  struct hitrace__array boots;
  struct hitrace__array files, processes, problems; /* of pointers */
  struct hitrace__map files_by_key, processes_by_key, threads;
  struct hitrace__map taken_numbers;
  uint32_t spare_number;
  /* The numbers of known paths whose files were unused when we looked. */
  struct hitrace__map unused_paths;
  size_t open_fds, max_open_fds;
  size_t copied_bytes;
  int64_t boot_clock_lead_ns;
  struct hitrace__map saved_files, saved_writers;

  struct hitrace__array turns; /* a binary heap */
  bool turn_taken;             /* the top one's event has been given out */
  bool drained;
  bool refresh_wanted, last_wanted;
  struct process *closing;
  bool over_limit; /* already reported */
  struct hitrace__slices slices;
  struct hitrace__event no_end;

  struct hitrace__filter filter;
  bool in_range;
  /* The event that entered the range waits for the begins of open slices. */
  const struct hitrace__event *waiting;
  struct slice *next_to_show;
};

static inline struct file *hitrace__file_at(
    const struct hitrace__reader *reader, size_t index) {
  return ((struct file **)reader->files.items)[index];
}

static inline uint64_t hitrace__chunk_offset(const struct file *file,
                                             uint32_t index) {
  return HITRACE__FILE_HEADER_SIZE + (uint64_t)index * file->chunk_size;
}

static inline struct slot *hitrace__slot_at(const struct file *file,
                                            uint32_t index) {
  return (struct slot *)file->slots.items + index;
}

static inline bool hitrace__is_recovered(const struct file *file,
                                         const struct chunk *chunk) {
  return chunk->kept_offset != 0 || chunk->copy != file;
}

static inline int64_t hitrace__later(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline int64_t hitrace__timeline(const struct file *file,
                                        uint64_t boot_ns) {
  return file->shift_ns +
         (boot_ns < HITRACE__LATEST_NS ? (int64_t)boot_ns : HITRACE__LATEST_NS);
}

static inline uint64_t hitrace__less(uint64_t count, uint64_t taken) {
  return count > taken ? count - taken : 0;
}

/* Events up to then can be missing, and any slice's end among them. */
static inline void hitrace__lose_until(struct file *file, int64_t time_ns) {
  int64_t *until_ns = &file->process->ends_lost_until_ns;
  *until_ns = hitrace__later(*until_ns, time_ns);
}

/* problems.c */
__attribute__((format(printf, 4, 5))) void hitrace__add_problem(
    struct hitrace__reader *reader, const char *path, const char *code,
    const char *format, ...);
void hitrace__add_errno(struct hitrace__reader *reader, const char *path,
                        int error);
void hitrace__add_damage(struct hitrace__reader *reader, struct file *file,
                         uint32_t chunk_index, const char *what);
void hitrace__add_cut(struct hitrace__reader *reader, struct file *file);
/* Returns `allocated`. If that is NULL, the read ends with a problem. */
void *hitrace__need(struct hitrace__reader *reader, void *allocated);
/* Adds a pointer to `size` new zeroed bytes, and returns it or NULL. */
void *hitrace__add_item(struct hitrace__reader *reader,
                        struct hitrace__array *pointers, size_t size);

/* catalog.c */
void hitrace__find_files(struct hitrace__reader *reader);

/* processes.c */
struct process *hitrace__find_process(struct hitrace__reader *reader,
                                      const struct hitrace__file_header *header,
                                      uint32_t boot);
void hitrace__name_process(struct hitrace__reader *reader,
                           struct process *process,
                           const struct hitrace__file_header *header);
const struct hitrace__thread *hitrace__find_thread(
    struct hitrace__reader *reader, const struct process *process, uint32_t tid,
    const char *name);

/* file.c */
int64_t hitrace__boot_time_now(const struct hitrace__reader *reader);
int64_t hitrace__sane_wall_offset(int64_t offset_ns);
/* Returns how many bytes there were, or -1. */
ptrdiff_t hitrace__read_at(int fd, void *bytes, size_t size, uint64_t offset);
/* Returns a descriptor, or -1 after adding a problem. */
int hitrace__open_file(struct hitrace__reader *reader, const char *path,
                       struct hitrace__file_header *header);
/* Makes `file->fd` usable, or adds a problem and returns false. */
bool hitrace__reopen_file(struct hitrace__reader *reader, struct file *file);
void hitrace__close_file(struct hitrace__reader *reader, struct file *file);
bool hitrace__is_locked(int fd);
bool hitrace__reread_header(const struct file *file,
                            struct hitrace__file_header *header);
enum hitrace__source_state hitrace__state_of(
    const struct hitrace__file_header *header, bool locked);
void hitrace__update_state(struct hitrace__reader *reader, struct file *file);

/* losses.c */
void hitrace__update_losses(struct file *file);
void hitrace__count_missed(struct file *file);
/* Whether any of `overwritten` events went after our first look, unread. */
bool hitrace__was_outrun(const struct file *file, uint64_t overwritten);
/* Whether the copy of that age, or a newer one, kept the slice's begin. */
bool hitrace__is_vouched(const struct file *file, const struct slice *slice,
                         uint32_t age);
/* For a slice that is open when its process's latest file has no more events.
 */
bool hitrace__may_have_lost_end(const struct file *file,
                                const struct slice *slice);

/* scan.c */
struct scan hitrace__scan_chunks(struct hitrace__reader *reader,
                                 struct file *file);
void hitrace__sort_chunks(struct hitrace__array *chunks);

/* shelves.c */
/* Appends a chunk for each kept event, as of the scan, whose chunks it can mark
 * lost. Appends none and returns false if it cannot have them all. */
bool hitrace__read_shelves(struct hitrace__reader *reader, struct file *file,
                           struct scan *scan, struct hitrace__array *kept);

/* history.c */
/* For a file's first scan. */
void hitrace__add_history(struct hitrace__reader *reader, struct file *file,
                          struct scan *scan);

/* queue.c */
void hitrace__queue_chunks(struct hitrace__reader *reader, struct file *file);

/* chunks.c */
bool hitrace__read_chunk_header(const struct file *file, uint32_t index,
                                struct hitrace__chunk_header *header);
bool hitrace__still_holds(const struct file *file, const struct chunk *chunk);
/* Gives the chunk its bytes, or marks it lost. */
void hitrace__load_chunk(struct hitrace__reader *reader, struct file *file,
                         struct chunk *chunk);
void hitrace__unload_chunk(struct hitrace__reader *reader, struct chunk *chunk);
/* Counts what was loaded, for `missed`. */
void hitrace__count_loaded(struct file *file, const struct chunk *chunk);
void hitrace__free_writers(struct hitrace__reader *reader, struct file *file);

/* decode.c */
/* When the first chunk in the queue starts. There must be one. */
int64_t hitrace__next_chunk_time(const struct writer *writer);
/* Sets `has_event`, and `event` if there is one. */
void hitrace__decode_next(struct hitrace__reader *reader,
                          struct writer *writer);

/* merge.c */
void hitrace__merge_refresh(struct hitrace__reader *reader);
const struct hitrace__event *hitrace__merge_next(
    struct hitrace__reader *reader);

/* position.c */
bool hitrace__parse_position(struct hitrace__reader *reader,
                             struct hitrace__text position);
void hitrace__resume_file(const struct hitrace__reader *reader,
                          struct file *file);
void hitrace__resume_writer(const struct hitrace__reader *reader,
                            struct writer *writer);

#endif
