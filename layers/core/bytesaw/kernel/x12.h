/* The state table as the kernel reads it, and one call's arguments. x12/grammar/packing.py writes the table. */
#ifndef BYTESAW_X12_H
#define BYTESAW_X12_H

#include "kernel.h"

#define MAX_DEPTH 24
#define MAX_VALUES 100
#define MAX_SEGMENT 2048
#define ID_BASE 43  /* an id's characters are from '0' to 'Z' */
#define SLACK 64    /* short texts are copied in one move of this size, so buffers have this much to spare */

/* The table is an array of words. Records refer to one another by index, where 0 is none. */
typedef int64_t Word;

enum { NOT_COMPILED, HAND_BACK, MOVE, FORK, LEVELS, LEVEL_COUNT };
enum { WARNS = 1, OPENS_ITEM = 2, BY_POSITION = 4 /* its form is a Positional */, READS_VALUES = 8 };
enum { BEGINS = 16, ENDS = 32, IN_FRAGMENT = 64, HAS_TOTAL = 128 }; /* what a move means to a Row */
enum { TEXT = 1, DECIMAL, DATE, TIME, COMPOSITE, QUALIFIED_DATE, DIGITS_OR_TEXT, IMPLIED_DECIMAL /* and up, by places */ };

/* A state is a row of choices, one for each column. A choice is a Move, a Fork, Levels or a LevelCount. */
typedef struct { Word kind, state, depth, flags, loop, member, form, area /* the Text that opens a new one */; } Move;
typedef struct { Word code, choice; } Branch;
typedef struct { Word kind, element, component, otherwise, count; } Fork; /* then `count` branches */
typedef struct { Word kind, no_gaps, count; } Levels;                     /* then `count` choices */
typedef struct { Word kind, depth, choice; } LevelCount;

/* A segment or loop as a member of its parent's object. Neighbours in one group have a bit each.
 * `between` goes between its entries, and is empty if it may have only one. `after` follows the last. */
typedef struct { uint8_t text[7], length; } Mark;
typedef struct { Word key, key_length; Mark between, after; Word group, bit; } Member;
typedef struct { Word key, key_length, type, required, repeats, form; } Field;
typedef struct { Word least, count; } Form; /* then `count` fields, unless the segment is only structure */
/* A Field with no key has no place. The `form` of a number, date or time is a Text of all the bytes that one may have. */
typedef struct { Word key, key_length; } Text;
/* A segment under its elements' numbers: what comes before them, and the key of its position if it is to have one. */
typedef struct { Text head, position; Word has_components; } Positional;
/* The `form` of a QUALIFIED_DATE is a count, then these: a qualifier, and how many dates it asks for. */
typedef struct { Word code, dates; } DateFormat;

/* A finding. `what` is a Move's or a Form's index, times 256, plus twice the element's position, plus 1 if it has a value. */
typedef struct { Word what, offset, segment; } Note;

/* A whole transaction, as offsets in the source and counts. `body` and `tail` are where its fragment begins and ends,
 * or 0. `total` is where its one segment with a total is: 0 if it has none, and -1 if it has several. */
typedef struct { Word start, header_end, body, tail, total, trailer, end, segments, heading_segments, body_segments, items; } Row;

typedef struct {
    const Word *words;
    const uint8_t *keys;    /* JSON text such as ,"name_02": */
    const uint8_t *columns; /* by id, twice ID_BASE cubed; 0 for an id that the kernel leaves alone */
    const Mark *spellings;  /* each byte in a JSON string. An empty one is handed back, unless it begins UTF-8. */
    const uint8_t *source;
    uint8_t *out; /* NULL to walk without translating */
    Note *notes;  /* NULL to hand back whatever has a finding */
    Row *rows;    /* for a walk over whole transactions */
    Word word_count, key_bytes, out_size, most_notes, most_rows;
    Word leftovers; /* the Text of the key for an object's values that have no place */
    Word element, component, terminator, repetition /* or -1 */, is_utf8;
    Word first_of_1900s; /* among years of two digits */
    Word wrapped; /* if not, a line break inside a segment may be data */
    Word end, end_closes; /* of the source, and whether the open iteration ends there */
    Word loop, most_items, position /* of the first segment */;
    /* In: where the loop's first segment is. Out: where the last whole iteration ended. */
    Word offset, state, hl_ids[MAX_DEPTH];
    Word segments, items, written, note_count, row_count;
    Word wanted_state, wanted_column; /* a choice that has to be compiled, if that is what stopped the walk */
    Word wanted_id;                   /* likewise an id with no column, by its place in `columns`, from 1 */
} Walk;

typedef struct { const uint8_t *at; size_t length; } Value;

/* One segment without its line breaks. values[0] is its id. */
typedef struct {
    Value values[MAX_VALUES + 1];
    size_t count;
    Word offset, number, notes; /* in the source, in the walk, and how many the walk has so far */
    bool needs_care; /* some byte cannot be copied into JSON as it is */
    uint8_t text[MAX_SEGMENT + SLACK]; /* a copy, where the source has line breaks or too little after it */
} Segment;

/* `count` records of `size` bytes at a word index, or NULL if they are not inside the table. */
static inline const void *records(const Walk *walk, Word index, size_t size, Word count) {
    if (index <= 0 || index > walk->word_count || count < 0 || count > walk->word_count) return NULL;
    return (Word)(size / sizeof(Word)) * count <= walk->word_count - index ? walk->words + index : NULL;
}
#define RECORD(type, walk, index) ((const type *)records(walk, index, sizeof(type), 1))
#define WORDS(type) ((Word)(sizeof(type) / sizeof(Word)))

/* What writes JSON takes the place to write at, and gives the place after, or NULL to hand the iteration back.
 * A cursor kept in a struct would be stored and loaded again around every byte. */
typedef uint8_t *Cursor;

static inline bool has_room(const Walk *walk, Cursor to, size_t size) {
    return (size_t)(walk->out + walk->out_size - to) >= size + SLACK;
}

/* Passes NULL on, so that a row of these needs one check. */
static inline Cursor put_byte(const Walk *walk, Cursor to, uint8_t byte) {
    return to && to < walk->out + walk->out_size ? (*to = byte, to + 1) : NULL;
}

static inline Cursor put_mark(const Walk *walk, Cursor to, Mark mark) {
    if (!to || !has_room(walk, to, 0)) return NULL;
    memcpy(to, &mark, sizeof mark);
    return to + mark.length % sizeof mark;
}

/* Both buffers must have SLACK bytes after the text. */
static inline Cursor put_padded(Cursor to, const uint8_t *text, size_t length) {
    if (length <= SLACK) memcpy(to, text, SLACK);
    else memcpy(to, text, length);
    return to + length;
}

/* Also makes sure of room for `more` bytes after the key. */
static inline Cursor put_key(const Walk *walk, Cursor to, Word key, Word length, size_t more) {
    if (key < 0 || length < 1 || key > walk->key_bytes || length > walk->key_bytes - key - SLACK) return NULL;
    return has_room(walk, to, (size_t)length + more) ? put_padded(to, walk->keys + key, (size_t)length) : NULL;
}

static inline bool add_note(const Walk *walk, Segment *segment, Word index, size_t position, bool has_value) {
    if (!walk->notes || segment->notes >= walk->most_notes) return false;
    walk->notes[segment->notes++] = (Note){index * 256 + 2 * (Word)position + has_value, segment->offset, segment->number};
    return true;
}

/* A segment's elements as a JSON object. NULL for anything that Python has more rules for. */
Cursor x12_put_segment(const Walk *walk, Cursor to, Word form, Segment *segment);
bool x12_note_empty(const Walk *walk, Word form, Segment *segment); /* for one with no value, which is left out */
Cursor x12_put_positional(const Walk *walk, Cursor to, Word form, const Segment *segment);

bool is_date(Value value);
bool is_time(Value value);
Value trimmed(Value value);
size_t split(Value value, Word separator, Value parts[MAX_VALUES]); /* how many, or 0 if there are too many */

/* Offers each segment from `offset` on to `offer`, split if its move READS_VALUES, and moves the walk past it if that
 * is true. Gives true if the source ran out first. */
bool x12_follow(Walk *walk, bool (*offer)(void *taker, const Move *move, const Segment *segment), void *taker);

EXPORT void x12_walk(Walk *walk);
EXPORT void x12_walk_transactions(Walk *walk);

#endif
