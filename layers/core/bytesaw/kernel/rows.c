/* Rows: where they end, and which bucket and key they belong to.
 *
 * flat/ and jobs/partition/ are the definition, and rows.py the binding. A function that takes rows stops
 * before the first that is unusual or does not fit, and returns where that row starts.
 */
#include "rows.h"

enum { MOST_PROBES = 64 }; /* so that keys made to collide cost little */

typedef struct { uint32_t start, size; } Span;
typedef struct { uint32_t start, size, group; } Row;

static inline uint8_t lower(uint8_t byte) { return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte; }

/* ---- The scan ---- */

static inline bool ends_field(uint8_t byte, uint8_t delimiter) {
    return byte == delimiter || byte == '\n' || byte == '\r';
}

/* Just past the quote that closes the field opened at `at`, or NULL. */
static const uint8_t *past_quoted(const uint8_t *at, const uint8_t *end) {
    do {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        if (!at) return NULL;
    } while (++at < end && *at == '"');
    return at;
}

/* Just past the field that opens at `quote`, or 0 if it does not close at a field's end. */
size_t rows_past_field(const uint8_t *data, size_t quote, size_t size, uint8_t delimiter) {
    const uint8_t *end = data + size, *at = past_quoted(data + quote, end);
    return at && at < end && ends_field(*at, delimiter) ? (size_t)(at - data) : 0;
}

/* Where, from `start`, the first quote stands that opens a field and does not close before a field's end. Or `size`. */
EXPORT size_t rows_sound(const uint8_t *data, size_t start, size_t size, uint8_t delimiter) {
    if (start >= size) return size;
    const uint8_t *at = data + start, *end = data + size, *quote;
    while ((quote = memchr(at, '"', (size_t)(end - at)))) {
        at = quote + 1;
        if (quote > data && !ends_field(quote[-1], delimiter)) continue; /* an inch mark */
        at = past_quoted(quote, end);
        if (!at || at == end || !ends_field(*at, delimiter)) return (size_t)(quote - data);
    }
    return size;
}

/* How many of LF, CRLF and CR there are. */
EXPORT size_t rows_lines(const uint8_t *data, size_t size) {
    size_t lines = 0, at = 0;
    for (; size - at > 128; at += 128) {
        uint8_t found = 0; /* a fixed length and no branches, which compilers turn into vector code */
        for (size_t i = 0; i < 128; i++)
            found += (data[at + i] == '\n') | ((data[at + i] == '\r') & (data[at + i + 1] != '\n'));
        lines += found;
    }
    for (; at < size; at++) lines += data[at] == '\n' || (data[at] == '\r' && (at + 1 == size || data[at + 1] != '\n'));
    return lines;
}

/* ---- Sorting rows into groups ---- */

/* Afterwards `out` holds `count` rows, by group and then in order, and group n of `groups` ends at `ends[n]`. */
typedef struct {
    Row *rows;
    size_t most_rows;
    uint32_t *ends;
    size_t most_groups;
    uint8_t *out;
    size_t out_size;
    size_t count, groups;
} Sorted;

/* The callers see to it that the rows fit `out`. */
static void sort(Sorted *sorted, const uint8_t *data) {
    uint32_t *ends = sorted->ends, total = 0;
    const Row *first = sorted->rows, *last = first + sorted->count;
    for (size_t group = 0; group < sorted->groups; group++) ends[group] = 0;
    for (const Row *row = first; row < last; row++) ends[row->group] += row->size;
    for (size_t group = 0; group < sorted->groups; group++) {
        uint32_t size = ends[group];
        ends[group] = total;
        total += size;
    }
    for (const Row *row = first; row < last; row++) {
        memcpy(sorted->out + ends[row->group], data + row->start, row->size);
        ends[row->group] += row->size;
    }
}

/* ---- Process: text to spilled rows, by bucket ---- */

typedef struct { const uint32_t *at; size_t count; } Indexes;

#define CONVERTED UINT32_MAX /* in place of a value's index: it is the next of `converted` */

/* For fixed width. A line of another length, or of `doubtful` bytes that are not all ASCII, is not plain. */
typedef struct {
    const Span *spans; /* in characters, one for each field. NULL for delimited text */
    size_t shortest, longest, doubtful;
} Cuts;

typedef struct {
    Indexes key, values, unnamed, typed;
    Cuts cuts;
    const uint8_t *converted; /* Python's spelling of the typed fields. ROW_END stands for a misfit */
    size_t converted_size;
    const uint8_t *header; /* the columns' names, trimmed and in lower case, each followed by SEPARATOR */
    size_t header_size;
    const uint32_t *crc_table; /* 256 entries */
    size_t longest_key;
    Span *fields; /* room for one row's, quotes and all */
    size_t width;
    uint8_t *spilled; /* room for the rows before they are sorted: `out_size` bytes */
    uint8_t delimiter;
    bool utf8; /* if not, only ASCII is plain */
} Shape;

/* 0 if it is no character. */
static inline size_t character_length(const uint8_t *at, const uint8_t *end, bool utf8) {
    return *at < 0x80 ? 1 : utf8 ? utf8_length(at, end) : 0;
}

static inline const uint8_t *past_line_end(const uint8_t *at, const uint8_t *end) {
    if (at == end) return at;
    if (*at == '\r' && end - at > 1 && at[1] == '\n') return at + 2;
    return *at == '\r' || *at == '\n' ? at + 1 : NULL;
}

static inline bool continues(uint8_t byte) { return (byte & 0xC0) == 0x80; }

static inline const uint8_t *past_characters(const uint8_t *at, const uint8_t *end, size_t count, bool ascii) {
    if (ascii) return count < (size_t)(end - at) ? at + count : end;
    for (; count && at < end; count--)
        do at++; while (at < end && continues(*at));
    return at;
}

static const uint8_t *cut(const Shape *shape, const uint8_t *data, const uint8_t *line, const uint8_t *end) {
    const Cuts *cuts = &shape->cuts;
    const uint8_t *stop = line, *at = line;
    Stops stops = {line, end, 0, 0x80, 0};
    size_t extra = 0, passed = 0; /* bytes that start no character; characters before `at` */
    while ((stop = next_stop(&stops, stop)) < end && !ends_field(*stop, '\n')) {
        size_t bytes = character_length(stop, end, shape->utf8);
        if (!bytes) return NULL;
        stop += bytes, extra += bytes - 1;
    }
    size_t length = (size_t)(stop - line) - extra;
    bool ascii = !extra;
    if (extra && length + extra == cuts->doubtful) return NULL;
    if (length < cuts->shortest || length > cuts->longest) return NULL;
    for (size_t index = 0; index < shape->width; index++) {
        Span span = cuts->spans[index];
        if (span.start < passed) at = line, passed = 0;
        const uint8_t *first = past_characters(at, stop, span.start - passed, ascii);
        const uint8_t *last = at = past_characters(first, stop, span.size, ascii);
        passed = (size_t)span.start + span.size;
        while (first < last && *first == ' ') first++;
        while (first < last && last[-1] == ' ') last--;
        shape->fields[index] = (Span){(uint32_t)(first - data), (uint32_t)(last - first)};
    }
    return past_line_end(stop, end);
}

/* Finds the fields of the row at `at`. Returns where the next row starts, or NULL. */
static const uint8_t *parse(const Shape *shape, const uint8_t *data, const uint8_t *at, const uint8_t *end) {
    if (shape->cuts.spans) return cut(shape, data, at, end);
    const uint8_t delimiter = shape->delimiter;
    Span *fields = shape->fields;
    Stops stops = {at, end, delimiter, 0x80, 0};
    for (size_t index = 0; index < shape->width; index++) {
        if (index && (at == end || *at++ != delimiter)) return NULL;
        const uint8_t *start = at;
        bool quoted = false;
        while ((at = next_stop(&stops, at)) < end) {
            if (quoted ? *at == '"' && (++at == end || *at != '"') : ends_field(*at, delimiter)) {
                quoted = false;
                break;
            }
            size_t length = character_length(at, end, shape->utf8);
            if (!length) return NULL;
            quoted |= at == start && *at == '"';
            at += length;
        }
        if (quoted) return NULL;
        fields[index] = (Span){(uint32_t)(start - data), (uint32_t)(at - start)};
    }
    return past_line_end(at, end);
}

static inline bool put_field(Writer *out, const Shape *shape, const uint8_t *at, size_t size, const uint8_t *end) {
    if (size && *at == '"' && !shape->cuts.spans) {
        at++, size -= 2;
        for (const uint8_t *quote; (quote = memchr(at, '"', size)); size -= (size_t)(quote + 2 - at), at = quote + 2)
            if (!put(out, at, (size_t)(quote + 1 - at))) return false;
    }
    return put_ahead(out, at, size, end);
}

/* Takes the value at `*next` in `converted`. */
static inline bool put_converted(Writer *out, const Shape *shape, size_t *next) {
    for (; *next < shape->converted_size && shape->converted[*next] < KEY_END; ++*next)
        if (!put_byte(out, shape->converted[*next])) return false;
    return *next < shape->converted_size && shape->converted[(*next)++] == SEPARATOR;
}

static inline bool put_fields(Writer *out, const Shape *shape, Indexes chosen, const uint8_t *data, const uint8_t *end,
                              uint8_t last, size_t *next_converted) {
    for (size_t i = 0; i < chosen.count; i++) {
        if (chosen.at[i] < shape->width) {
            Span field = shape->fields[chosen.at[i]];
            if (!put_field(out, shape, data + field.start, field.size, end)) return false;
        } else if (chosen.at[i] != CONVERTED || !put_converted(out, shape, next_converted)) {
            return false;
        }
        if (!put_byte(out, i + 1 < chosen.count ? SEPARATOR : last)) return false;
    }
    return chosen.count > 0;
}

static bool unnamed_are_empty(const Shape *shape) {
    for (size_t i = 0; i < shape->unnamed.count; i++)
        if (shape->unnamed.at[i] >= shape->width || shape->fields[shape->unnamed.at[i]].size) return false;
    return true;
}

static inline uint64_t size_bit(size_t size) { return (uint64_t)1 << size % 64; }

/* The bits of the names' sizes. They tell most keys from every name at once. */
static uint64_t name_sizes(const Shape *shape) {
    uint64_t bits = 0;
    for (size_t start = 0, at = 0; at <= shape->header_size; at++)
        if (at == shape->header_size || shape->header[at] == SEPARATOR) bits |= size_bit(at - start), start = at + 1;
    return bits;
}

static bool is_name(const Shape *shape, const uint8_t *text, size_t size) {
    const uint8_t *name = shape->header, *end = name + shape->header_size, *mark;
    for (; name < end; name = mark + 1) {
        for (mark = name; mark < end && *mark != SEPARATOR;) mark++;
        if ((size_t)(mark - name) != size) continue;
        size_t same = 0;
        while (same < size && lower(text[same]) == name[same]) same++;
        if (same == size) return true;
    }
    return false;
}

/* Whether the key needs no trimming, and a row with it is surely neither empty nor a header. */
static bool is_ordinary(const Shape *shape, uint64_t sizes, const uint8_t *key, size_t size) {
    for (size_t start = 0, end; start <= size; start = end + 1) {
        for (end = start; end < size && key[end] != SEPARATOR;) end++;
        if (end > start && (key[start] <= ' ' || key[start] == '"' || key[end - 1] <= ' ' || key[end - 1] == '"'))
            return false;
        if (!start && (!end || (sizes & size_bit(end) && is_name(shape, key, end)))) return false;
    }
    return true;
}

/* The checksum that spill.bucket_of takes, if the key is ASCII. */
static bool checksum(const Shape *shape, const uint8_t *key, size_t size, uint32_t *result) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = key[i] == SEPARATOR ? '_' : lower(key[i]);
        if (byte >= 0x80) return false;
        crc = shape->crc_table[(crc ^ byte) & 0xFF] ^ (crc >> 8);
    }
    *result = ~crc;
    return true;
}

/* Writes fields of the rows from `start` to `spilled`, and returns their size: with `typed` those to be converted, each
 * before a SEPARATOR, and otherwise the rows' values as they are spilled. */
EXPORT size_t rows_fields(const Shape *shape, bool typed, size_t room, const uint8_t *data, size_t start, size_t size) {
    if (start > size || size > UINT32_MAX) return 0;
    Writer out = {shape->spilled, shape->spilled + room};
    const uint8_t *at = data + start, *end = data + size, *whole = out.at;
    Indexes chosen = typed ? shape->typed : shape->values;
    for (size_t converted = 0; at < end && (at = parse(shape, data, at, end)); whole = out.at)
        if (!put_fields(&out, shape, chosen, data, end, typed ? SEPARATOR : ROW_END, &converted)) break;
    return (size_t)(whole - shape->spilled);
}

/* Spills the records from `start`. A group is a bucket, of which there are `most_groups`. */
EXPORT size_t rows_bucket(const Shape *shape, Sorted *sorted, const uint8_t *data, size_t start, size_t size) {
    sorted->count = sorted->groups = 0;
    if (start > size || size > UINT32_MAX || sorted->out_size > UINT32_MAX || !sorted->most_groups) return start;
    Writer out = {shape->spilled, shape->spilled + sorted->out_size};
    const uint8_t *at = data + start, *end = data + size, *next;
    size_t converted = 0;
    uint64_t sizes = name_sizes(shape);
    for (; at < end && sorted->count < sorted->most_rows && (next = parse(shape, data, at, end)); at = next) {
        const uint8_t *row = out.at;
        if (!unnamed_are_empty(shape) || !put_fields(&out, shape, shape->key, data, end, KEY_END, &converted)) break;
        size_t key_size = (size_t)(out.at - row) - 1;
        uint32_t crc;
        if (key_size > shape->longest_key || !is_ordinary(shape, sizes, row, key_size)) break;
        if (!checksum(shape, row, key_size, &crc)) break;
        if (!put_fields(&out, shape, shape->values, data, end, ROW_END, &converted)) break;
        sorted->rows[sorted->count++] =
            (Row){(uint32_t)(row - shape->spilled), (uint32_t)(out.at - row), (uint32_t)(crc % sorted->most_groups)};
    }
    sorted->groups = sorted->most_groups;
    sort(sorted, shape->spilled);
    return (size_t)(at - data);
}

/* ---- Merge: spilled rows by key ---- */

typedef struct { uint32_t start, size, rows; } Key; /* where it is in the data, and how many rows have it */

typedef struct {
    Key *keys;       /* each group's: `most_groups` entries */
    uint32_t *table; /* 0, or a group's number plus 1 */
    size_t table_size; /* a power of two */
} Keys;

/* The key's group, which is new if the key is. False if there is no room for it. */
static bool group_of(const Keys *keys, Sorted *sorted, const uint8_t *data, Span key, uint32_t *group) {
    uint32_t hash = 2166136261u; /* FNV-1a */
    for (size_t i = 0; i < key.size; i++) hash = (hash ^ data[key.start + i]) * 16777619u;
    hash ^= hash >> 15;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t *entry = &keys->table[(hash + probe) & (keys->table_size - 1)];
        if (!*entry) {
            if (sorted->groups == sorted->most_groups) return false;
            keys->keys[sorted->groups++] = (Key){key.start, key.size, 0};
            *entry = (uint32_t)sorted->groups;
        }
        *group = *entry - 1;
        Key known = keys->keys[*group];
        if (known.size == key.size && !memcmp(data + known.start, data + key.start, key.size)) return true;
    }
    return false;
}

/* Sorts the spilled rows from `start`, less their keys. A group is a key, numbered in the order that they come. */
EXPORT size_t rows_group(const Keys *keys, Sorted *sorted, const uint8_t *data, size_t start, size_t size) {
    sorted->count = sorted->groups = 0;
    if (start > size || size > UINT32_MAX || !keys->table_size) return start;
    memset(keys->table, 0, keys->table_size * sizeof *keys->table);
    const uint8_t *at = data + start, *end = data + size, *last, *mark;
    size_t room = sorted->out_size;
    for (; sorted->count < sorted->most_rows && (last = memchr(at, ROW_END, (size_t)(end - at))); at = last + 1) {
        if (!(mark = memchr(at, KEY_END, (size_t)(last - at)))) break;
        Span key = {(uint32_t)(at - data), (uint32_t)(mark - at)};
        Row row = {(uint32_t)(mark + 1 - data), (uint32_t)(last - mark), 0};
        if (row.size > room || !group_of(keys, sorted, data, key, &row.group)) break;
        room -= row.size;
        keys->keys[row.group].rows++;
        sorted->rows[sorted->count++] = row;
    }
    sort(sorted, data);
    return (size_t)(at - data);
}
