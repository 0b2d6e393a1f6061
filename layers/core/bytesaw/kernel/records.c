/* Counts and copies a flat file's records by type. The definition is the Python of Framer, Filter and Cutter. */
#include "kernel.h"

/* From rows.c. */
EXPORT size_t rows_sound(const uint8_t *data, size_t start, size_t size, uint8_t delimiter);
size_t rows_past_field(const uint8_t *data, size_t quote, size_t size, uint8_t delimiter);

typedef struct {
    const uint8_t *text;
    size_t length;
} RecordType;

typedef struct {
    const RecordType *types;
    size_t count;
} Types;

typedef struct {
    Types listed, openers; /* the types to keep or omit, and those that open a group */
    size_t type_at;        /* the characters before a type. A record is plain only if they are ASCII */
    size_t length;         /* of every record, or 0 if records are lines */
    bool omits;
    uint8_t delimiter;
    uint8_t line_end;
    uint8_t follower;          /* if not 0, it would be part of a line end that it follows, which is then not plain */
    uint8_t stray, more_stray; /* line ends of other kinds, or 0 */
} Filter;

typedef struct {
    size_t end; /* of the last record taken, counted from the start */
    size_t read;
    size_t kept;
    size_t kept_bytes;
} Taken;

static bool has_type(const uint8_t *record, size_t length, size_t at, Types among) {
    if (at > length) return false;
    for (size_t i = 0; i < among.count; i++) {
        RecordType type = among.types[i];
        if (type.length > length - at) continue;
        uint8_t differs = 0; /* types are short, so this is quicker than a call */
        for (size_t byte = 0; byte < type.length; byte++) differs |= record[at + byte] ^ type.text[byte];
        if (!differs) return true;
    }
    return false;
}

static bool is_ascii(const uint8_t *text, size_t length) {
    uint8_t bits = 0;
    for (size_t i = 0; i < length; i++) bits |= text[i];
    return bits < 0x80;
}

/* The byte if it is there, or else 0. */
static uint8_t found(const uint8_t *data, size_t size, uint8_t byte) {
    return byte && memchr(data, byte, size) ? byte : 0;
}

/* Neither a byte order mark, which is no part of the type, nor a stray line end, which gets a warning. */
static bool is_plain(const Filter *filter, const uint8_t *record, size_t length) {
    if (length >= 3 && memcmp(record, "\xEF\xBB\xBF", 3) == 0) return false;
    return length <= 2 || !(found(record, length - 2, filter->stray) || found(record, length - 2, filter->more_stray));
}

/* Where the plain record at `start` ends, or 0. With a `delimiter`, line ends in quoted fields end nothing. */
static size_t record_end(const Filter *filter, const uint8_t *data, size_t start, size_t size) {
    size_t length = filter->length; /* the last record may be longer, so another must follow */
    if (length) return (size - start) / 2 >= length && is_plain(filter, data + start, length) ? start + length : 0;
    uint8_t delimiter = filter->delimiter;
    for (size_t sound = start;;) {
        const uint8_t *line_end = memchr(data + start, filter->line_end, size - start);
        if (!line_end) return 0;
        size_t end = (size_t)(line_end - data) + 1;
        if (filter->follower && (end == size || data[end] == filter->follower)) return 0;
        if (!is_plain(filter, data + start, end - start)) return 0;
        if (!delimiter) return end;
        if (sound < end) {
            size_t quote = rows_sound(data, sound, end, delimiter);
            if (quote == end) return end;
            if (!(sound = rows_past_field(data, quote, size, delimiter))) return 0;
        }
        start = end;
    }
}

/* Takes the records from `start`, up to the first that is not plain, or that would pass `most_kept` or `most_bytes`.
   If `out` is not NULL, it has room for `most_bytes`, and the kept records are copied there.
   Says whether one of them opens a group. If so, `before_group` is what it took before the last such. */
EXPORT bool records_take(const uint8_t *data, size_t start, size_t size, const Filter *filter, size_t most_kept,
                         size_t most_bytes, uint8_t *out, Taken *result, Taken *before_group) {
    data += start, size -= start;
    Filter needed = *filter; /* what is nowhere in the data need not be looked for in each record */
    if (needed.delimiter && !found(data, size, '"')) needed.delimiter = 0;
    needed.stray = found(data, size, needed.stray), needed.more_stray = found(data, size, needed.more_stray);
    size_t at = filter->type_at;
    bool opened = false;
    Taken done = {0, 0, 0, 0};
    while (done.end < size) {
        const uint8_t *record = data + done.end;
        size_t end = record_end(&needed, data, done.end, size);
        if (!end) break;
        size_t length = end - done.end;
        if (!is_ascii(record, at < length ? at : length)) break;
        bool keeps = has_type(record, length, at, filter->listed) != filter->omits;
        if (keeps && (done.kept == most_kept || length > most_bytes - done.kept_bytes)) break;
        if (has_type(record, length, at, filter->openers)) *before_group = done, opened = true;
        if (keeps) {
            if (out) memcpy(out + done.kept_bytes, record, length);
            done.kept++;
            done.kept_bytes += length;
        }
        done.read++;
        done.end += length;
    }
    *result = done;
    return opened;
}
