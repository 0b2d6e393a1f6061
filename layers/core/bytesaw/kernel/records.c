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
    size_t end; /* of the last record taken */
    size_t read;
    size_t kept;
    size_t kept_bytes;
} Taken;

static bool has_type(const uint8_t *record, size_t length, const RecordType *types, size_t type_count) {
    for (size_t i = 0; i < type_count; i++)
        if (types[i].length <= length && memcmp(record, types[i].text, types[i].length) == 0) return true;
    return false;
}

/* Neither a byte order mark, which is no part of the type, nor a CR before the line end, which gets a warning. */
static bool is_plain(const uint8_t *record, size_t length) {
    if (length >= 3 && memcmp(record, "\xEF\xBB\xBF", 3) == 0) return false;
    return length <= 2 || !memchr(record, '\r', length - 2);
}

/* Just past the LF that ends the plain record at `start`, or 0. With a `delimiter`, LFs in quoted fields end nothing. */
static size_t record_end(const uint8_t *data, size_t start, size_t size, uint8_t delimiter) {
    for (size_t sound = start;;) {
        const uint8_t *line_end = memchr(data + start, '\n', size - start);
        if (!line_end) return 0;
        size_t end = (size_t)(line_end - data) + 1;
        if (!is_plain(data + start, end - start)) return 0;
        if (!delimiter) return end;
        if (sound < end) {
            size_t quote = rows_sound(data, sound, end, delimiter);
            if (quote == end) return end;
            if (!(sound = rows_past_field(data, quote, size, delimiter))) return 0;
        }
        start = end;
    }
}

/* Takes records that end in LF, up to the first that is not plain, or that would pass `most_kept` or `most_bytes`.
   If `out` is not NULL, it has room for `most_bytes`, and the kept records are copied there. */
EXPORT void records_take(const uint8_t *data, size_t size, const RecordType *types, size_t type_count, bool omits,
                         uint8_t delimiter, size_t most_kept, size_t most_bytes, uint8_t *out, Taken *result) {
    if (delimiter && !memchr(data, '"', size)) delimiter = 0;
    Taken done = {0, 0, 0, 0};
    while (done.end < size) {
        const uint8_t *record = data + done.end;
        size_t end = record_end(data, done.end, size, delimiter);
        if (!end) break;
        size_t length = end - done.end;
        if (has_type(record, length, types, type_count) != omits) {
            if (done.kept == most_kept || length > most_bytes - done.kept_bytes) break;
            if (out) memcpy(out + done.kept_bytes, record, length);
            done.kept++;
            done.kept_bytes += length;
        }
        done.read++;
        done.end += length;
    }
    *result = done;
}
