/* Fuzzes records_take. The first five bytes choose the options, then come two types, then the records. */
#include <stdlib.h>

#include "../../layers/core/bytesaw/kernel/kernel.h"

typedef struct {
    const uint8_t *text;
    size_t length;
} RecordType;

typedef struct {
    size_t end, read, kept, kept_bytes;
} Taken;

typedef struct { const RecordType *types; size_t count; } Types;
typedef struct { Types listed, openers; size_t type_at, length; bool omits; uint8_t delimiter, ends[4]; } Filter;

bool records_take(const uint8_t *data, size_t start, size_t size, const Filter *filter, size_t most_kept,
                  size_t most_bytes, uint8_t *out, Taken *result, Taken *before_group);

void fuzz_records(const uint8_t *data, size_t size) {
    if (size < 5) return;
    size_t first = data[0] % 8, second = data[1] % 8, head = 5 + first + second;
    if (size < head) return;
    RecordType types[] = {{data + 5, first}, {data + 5 + first, second}};
    size_t type_count = data[2] / 2 % 3, most_kept = data[3], most_bytes = data[4];
    bool omits = data[2] % 2;
    uint8_t delimiter = data[2] & 0x80 ? ',' : 0;
    Filter filter = {{types, type_count}, {types + 1, data[1] >> 7}, data[0] >> 5, data[1] >> 4 & 7, omits, delimiter, {'\n', 0, '\r', 0}};
    if (!delimiter && data[2] & 0x40) memcpy(filter.ends, "\r\n\n\x15", 4);

    uint8_t *out = malloc(most_bytes); /* no larger, so that the sanitizer sees a write past the end */
    Taken copied, counted, before;
    records_take(data, head, size, &filter, most_kept, most_bytes, out, &copied, &before);
    bool opened = records_take(data, head, size, &filter, most_kept, most_bytes, NULL, &counted, &before);
    data += head;
    size -= head;
    if (opened && (before.end >= counted.end || before.read >= counted.read)) abort();
    if (memcmp(&copied, &counted, sizeof copied)) abort();
    if (copied.end > size || copied.kept > most_kept || copied.kept_bytes > most_bytes) abort();
    free(out);
    if (filter.length) {
        if (copied.end != copied.read * filter.length) abort();
        return;
    }
    size_t line_ends = 0;
    for (size_t i = 0; i < copied.end; i++) line_ends += data[i] == filter.ends[0];
    if (delimiter ? line_ends < copied.read : line_ends != copied.read) abort();
    if (copied.end && data[copied.end - 1] != filter.ends[0]) abort();
}
