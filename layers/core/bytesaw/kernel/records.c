/* Counts and copies a flat file's records by type. The definition is the Python of Framer, Filter and Cutter. */
#include "kernel.h"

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

/* Takes records that end in LF, up to the first that is not plain, or that would pass `most_kept` or `most_bytes`.
   If `out` is not NULL, it has room for `most_bytes`, and the kept records are copied there. */
EXPORT void records_take(const uint8_t *data, size_t size, const RecordType *types, size_t type_count, bool omits,
                         size_t most_kept, size_t most_bytes, uint8_t *out, Taken *result) {
    Taken done = {0, 0, 0, 0};
    while (done.end < size) {
        const uint8_t *record = data + done.end;
        const uint8_t *line_end = memchr(record, '\n', size - done.end);
        if (!line_end) break;
        size_t length = (size_t)(line_end - record) + 1;
        if (!is_plain(record, length)) break;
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
