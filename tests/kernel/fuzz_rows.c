/* Drives rows.c and pieces.c. Every buffer is on the heap and of exactly its size, so a sanitizer sees any overrun. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct { uint32_t start, size; } Span;
typedef struct { uint32_t start, size, group; } Row;
typedef struct {
    Row *rows; size_t most_rows; uint32_t *ends; size_t most_groups; uint8_t *out; size_t out_size, count, groups;
} Sorted;
typedef struct { const uint32_t *at; size_t count; } Indexes;
typedef struct { const Span *spans; size_t shortest, longest, doubtful; } Cuts;
typedef struct {
    Indexes key, values, unnamed, typed; Cuts cuts; const uint8_t *converted; size_t converted_size;
    const uint8_t *header; size_t header_size; const uint32_t *crc_table;
    size_t longest_key; Span *fields; size_t width; uint8_t *spilled; uint8_t delimiter; bool utf8;
} Shape;
typedef struct { uint32_t start, size, rows; } Key;
typedef struct { Key *keys; uint32_t *table; size_t table_size; } Keys;
typedef struct { const uint8_t *before; size_t before_size; uint8_t kind; } Column;
typedef struct {
    const Column *columns; size_t width; const uint8_t *after; size_t after_size; uint8_t *out; size_t out_size, written;
    const uint8_t *needs_quotes;
} Json;

size_t rows_sound(const uint8_t *data, size_t start, size_t size, uint8_t delimiter);
size_t rows_lines(const uint8_t *data, size_t size);
size_t rows_fields(const Shape *shape, bool typed, size_t room, const uint8_t *data, size_t start, size_t size);
size_t rows_bucket(const Shape *shape, Sorted *sorted, const uint8_t *data, size_t start, size_t size);
size_t rows_group(const Keys *keys, Sorted *sorted, const uint8_t *data, size_t start, size_t size);
size_t pieces_write(Json *json, const uint8_t *data, size_t start, size_t size);

/* The input starts with one byte for each of these. */
enum { DELIMITER, WIDTH, KEY, VALUES, UNNAMED, HEADER, ROOM, ROWS, GROUPS, TABLE, KINDS, START, SETTINGS };

static void require(bool holds) { if (!holds) abort(); }

static void *copy(const void *from, size_t size) { return memcpy(malloc(size), from, size); }

/* Up to three, which may lie outside the row. */
static Indexes indexes(uint8_t bits) {
    uint32_t all[] = {bits >> 2 & 3, bits >> 4 & 3, bits >> 6};
    return (Indexes){copy(all, (bits & 3) * sizeof *all), bits & 3};
}

static Sorted new_sorted(const uint8_t *settings) {
    size_t rows = settings[ROWS], groups = settings[GROUPS], room = (size_t)settings[ROOM] * settings[ROOM] / 8;
    return (Sorted){malloc(rows * sizeof(Row)), rows, malloc(groups * sizeof(uint32_t)), groups, malloc(room), room, 0, 0};
}

/* Checks that the groups tile the rows taken, each of which has one row end. Frees all but `out`; gives its length. */
static size_t finish(Sorted *sorted) {
    size_t end = 0, rows = 0;
    require(sorted->count <= sorted->most_rows && sorted->groups <= sorted->most_groups);
    for (size_t group = 0; group < sorted->groups; group++) {
        require(end <= sorted->ends[group] && sorted->ends[group] <= sorted->out_size);
        end = sorted->ends[group];
    }
    for (size_t i = 0; i < end; i++) rows += sorted->out[i] == 0xFE;
    require(rows == sorted->count);
    free(sorted->rows);
    free(sorted->ends);
    return end;
}

static void to_json(const uint8_t *settings, const uint8_t *rows, size_t start, size_t size) {
    size_t width = settings[WIDTH] >> 4 & 3, room = (size_t)settings[ROOM] * 4;
    uint8_t *data = copy(rows, size), *text = copy("\",\"", 3);
    Column *columns = malloc(width * sizeof *columns);
    for (size_t i = 0; i < width; i++) columns[i] = (Column){text + i, 3 - i, settings[KINDS] >> 2 * i & 3};
    bool is_csv = settings[WIDTH] >> 6 & 1;
    for (size_t i = 0; is_csv && i < width; i++) columns[i].kind = 4;
    uint8_t *needs_quotes = calloc(256, 1);
    needs_quotes['"'] = needs_quotes[','] = 1;
    Json json = {columns, width, text, 3, malloc(room), room, 0, needs_quotes};
    size_t stop = pieces_write(&json, data, start, size);
    require(stop == start || (stop > start && stop <= size && data[stop - 1] == 0xFE));
    require(json.written <= room && (json.written > 0) == (stop > start));
    for (size_t i = 0; i < json.written; i++) require((is_csv || json.out[i] >= ' ') && json.out[i] < 0xFE);
    free(json.out), free(needs_quotes), free(columns), free(text), free(data);
}

static void group(const uint8_t *settings, const uint8_t *rows, size_t start, size_t size) {
    uint8_t *data = copy(rows, size);
    size_t table_size = ((size_t)1 << settings[TABLE] % 10) / 2;
    Sorted sorted = new_sorted(settings);
    Keys keys = {malloc(sorted.most_groups * sizeof(Key)), malloc(table_size * sizeof(uint32_t)), table_size};
    size_t stop = rows_group(&keys, &sorted, data, start, size);
    require(stop == start || (stop > start && stop <= size));
    for (size_t i = 0; i < sorted.groups; i++) require(data[keys.keys[i].start + keys.keys[i].size] == 0xFD);
    size_t counted = 0;
    for (size_t i = 0; i < sorted.groups; i++) counted += keys.keys[i].rows;
    require(counted == sorted.count);
    to_json(settings, sorted.out, 0, finish(&sorted));
    free(sorted.out), free(keys.keys), free(keys.table), free(data);
}

static void bucket_rows(const uint8_t *settings, const uint8_t *data, size_t start, size_t size) {
    uint32_t *crc_table = malloc(256 * sizeof *crc_table);
    for (uint32_t i = 0; i < 256; i++) crc_table[i] = i * 2654435761u;
    size_t width = settings[WIDTH] & 7, header_size = settings[HEADER] & 3;
    Sorted sorted = new_sorted(settings);
    Span *spans = settings[WIDTH] >> 7 ? malloc(width * sizeof *spans) : NULL;
    for (size_t i = 0; spans && i < width; i++) spans[i] = (Span){settings[i + 2] >> 4, settings[i + 3] & 7};
    Shape shape = {
        indexes(settings[KEY]), indexes(settings[VALUES]), indexes(settings[UNNAMED]), indexes(settings[KINDS]),
        {spans, settings[TABLE] & 3, settings[TABLE], settings[START] >> 3}, NULL, 0, copy("key", header_size),
        header_size, crc_table, settings[HEADER] >> 2, malloc(width * sizeof(Span)), width, malloc(sorted.out_size),
        settings[DELIMITER] & 0x7F, settings[DELIMITER] >> 7,
    };
    shape.converted_size = rows_fields(&shape, true, sorted.out_size, data, start, size);
    require(shape.converted_size <= sorted.out_size);
    shape.converted = copy(shape.spilled, shape.converted_size);
    if (settings[WIDTH] & 8 && shape.values.count) *(uint32_t *)shape.values.at = UINT32_MAX;
    size_t values = rows_fields(&shape, false, sorted.out_size, data, start, size);
    require(values <= sorted.out_size && (!values || shape.spilled[values - 1] == 0xFE));
    to_json(settings, shape.spilled, 0, values);
    size_t stop = rows_bucket(&shape, &sorted, data, start, size);
    require(stop == start || (stop > start && stop <= size));
    group(settings, sorted.out, 0, finish(&sorted));
    free((void *)shape.key.at), free((void *)shape.values.at), free((void *)shape.unnamed.at);
    free((void *)shape.typed.at), free((void *)shape.converted), free(spans);
    free((void *)shape.header), free(shape.fields), free(shape.spilled), free(crc_table), free(sorted.out);
}

void fuzz_rows(const uint8_t *data, size_t size) {
    if (size < SETTINGS) return;
    const uint8_t *settings = data;
    size -= SETTINGS;
    uint8_t *text = copy(data + SETTINGS, size);
    size_t start = settings[START] % 8, lines = 0;

    for (size_t i = 0; i < size; i++) lines += text[i] == '\r' || (text[i] == '\n' && (!i || text[i - 1] != '\r'));
    require(rows_lines(text, size) == lines);
    size_t quote = rows_sound(text, start, size, settings[DELIMITER] & 0x7F);
    require(quote == size || (quote >= start && quote < size && text[quote] == '"'));
    bucket_rows(settings, text, start, size);
    group(settings, text, start, size);
    to_json(settings, text, start, size);
    free(text);
}
