/* A guide's rules as the kernel reads them, and one check's arguments. x12/grammar/packed_rules.py writes the records. */
#ifndef BYTESAW_X12_RULES_H
#define BYTESAW_X12_RULES_H

#include "x12.h"

#define MAX_COUNTERS 128
#define MAX_SUMS 8
#define MAX_LEVELS 24
_Static_assert(MAX_LEVELS == MAX_DEPTH, "the binding takes the sizes of arrays from this file");
#define MAX_FIELDS 63  /* each has a bit */
#define LONGEST_KEY 7  /* of a value that Python can be asked about */
#define MAX_DIGITS 18

enum { ONLY_BY_VERDICT, ANY_TEXT, WHOLE_NUMBER, ANY_NUMBER, A_DATE, A_TIME, COMPONENTS };
/* A verdict on a format qualifier is one of these, or a shape, first byte lowest: D a date, T a time, others as they are. */
enum { FAILED, PASSED };

/* The `form` of a Move. The sums past `kept_sums` are of loops that the move leaves. */
typedef struct { Word fields, counter /* or -1 */, limit, numbered, first_reset, resets, kept_sums, sums, terms; } Rules; /* then the terms */
typedef struct { Word sum, element /* or 0 to count */, weight; } Term;
/* `fields` and `components` are a count, then these. After a format qualifier, `formats` is its judge: the longest that one is. */
typedef struct { Word kind, shortest, longest, repeats /* the most, or 0 if it cannot */, formats, components; } FieldRules;

/* What Python has said of a short value, or of the positions that have values. `judge` is a record's index, or 0 if free. */
typedef struct { Word judge, key, verdict; } Verdict;

typedef struct {
    Verdict *verdicts; /* a hash table, which only Python writes to */
    Word verdict_count; /* a power of two */
    Word base; /* of the walk's source. `stop` and `sound_end` count from where that does. */
    Word stop; /* a segment from here on only closes what is open */
    Word outer; /* the depth of the parent of the walk's loop. With -1, all that is before `stop` counts as one iteration. */
    Word open_sums, sums[MAX_SUMS], counters[MAX_COUNTERS];
    /* Out: the walk as it was at the end of the last sound iteration. */
    Word sound_end, sound_state, sound_segments, sound_items, sound_hl_ids[MAX_LEVELS], sound_sums[MAX_SUMS];
    Word wanted_judge, wanted_key, wanted_slot; /* a verdict that it lacked, and the place for it */
} Check;

/* Can be called again to go on, once what it wanted is there. Gives true if it stopped for the end of the source. */
EXPORT bool x12_check(Walk *walk, Check *check);

#endif
