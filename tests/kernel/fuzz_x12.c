/* Walks and checks any bytes over a real table, with every buffer exactly as large as the kernel is told. */
#include <stdio.h>
#include <stdlib.h>

#include "x12_rules.h"

typedef struct { void *data; size_t size; } File;

/* fuzz.py writes these beside the binary. */
static File load(const char *name) {
    FILE *stream = fopen(name, "rb");
    if (!stream || fseek(stream, 0, SEEK_END)) abort();
    File file = {NULL, (size_t)ftell(stream)};
    rewind(stream);
    if (!(file.data = malloc(file.size)) || fread(file.data, 1, file.size, stream) != file.size) abort();
    fclose(stream);
    return file;
}

/* Whatever is written must at least have its quotes in pairs, and its brackets too unless Python is to add some. */
static void check_json(const uint8_t *text, Word size, bool is_complete) {
    Word depth = 0;
    bool quoted = false;
    for (Word i = 0; i < size; i++) {
        if (text[i] < ' ' && (quoted || text[i] != '\n')) abort();
        if (quoted && text[i] == '\\') i++;
        else if (text[i] == '"') quoted = !quoted;
        else if (!quoted) depth += (text[i] == '{' || text[i] == '[') - (text[i] == '}' || text[i] == ']');
    }
    if ((depth && is_complete) || quoted) abort();
}

void fuzz_x12(const uint8_t *data, size_t size) {
    static File words, keys, columns, starts;
    if (!words.data) words = load("words"), keys = load("keys"), columns = load("columns"), starts = load("starts");
    if (size < 8) return;
    const Word *start = (const Word *)starts.data + 1 + 3 * (data[0] % (starts.size / (3 * sizeof(Word))));
    uint8_t flags = data[1];
    size_t out_size = flags & 1 ? 1 << 16 : (size_t)data[2] * 4 + 1;
    uint8_t *source = malloc(size - 8 + !(size - 8)), *out = flags & 2 ? NULL : malloc(out_size);
    memcpy(source, data + 8, size - 8);

    /* The table comes from our own code, but a wrong word in it must not lead out of bounds either. */
    Word word_count = (Word)(words.size / sizeof(Word));
    Word *changed = (Word *)words.data + (data[3] << 16 | data[4] << 8 | data[5]) % word_count, before = *changed;
    if (flags & 4) *changed = (int8_t)data[6] * ((Word)1 << data[7] % 56);

    Word most_notes = data[7] & 2 ? 3 : 4096;
    Note *notes = data[7] & 4 ? NULL : malloc((size_t)most_notes * sizeof(Note));
    static Mark spellings[256];
    for (int byte = ' '; byte < 0x80; byte++) spellings[byte] = byte == '"' || byte == '\\' ? (Mark){"1234567", 7} : (Mark){{(uint8_t)byte}, 1};
    Walk walk = {
        .spellings = spellings, .first_of_1900s = 69, .notes = notes, .most_notes = most_notes, .leftovers = *(Word *)starts.data,
        .words = words.data, .keys = keys.data, .columns = columns.data, .source = source, .out = out,
        .word_count = word_count, .key_bytes = (Word)keys.size, .out_size = (Word)out_size,
        .element = '*', .component = ':', .terminator = flags & 8 ? '\n' : '~', .repetition = flags & 16 ? -1 : '^',
        .wrapped = data[7] & 1, .is_utf8 = !(flags & 32), .end = (Word)size - 8, .end_closes = !(flags & 64),
        .loop = start[1], .most_items = flags & 128 ? data[2] : 1 << 20, .state = start[0], .hl_ids = {1, 2, 3},
    };
    bool is_whole = !walk.loop;
    walk.most_rows = 1 + data[2] % 4, walk.rows = malloc((size_t)walk.most_rows * sizeof(Row));
    (is_whole ? x12_walk_transactions : x12_walk)(&walk);
    *changed = before;
    for (const Row *row = walk.rows; row < walk.rows + walk.row_count; row++)
        if (row->start > row->trailer || row->body > row->tail || row->tail > row->trailer || row->end > walk.end) abort();
    if (walk.offset < 0 || walk.offset > walk.end || walk.written > (Word)out_size) abort();
    if (out && !(flags & 4)) check_json(out, walk.written, !is_whole);
    free(source), free(out), free(notes), free(walk.rows);
}

/* Stands in for Python, with a verdict that the input picks. */
static void judge(Check *check, uint8_t pick) {
    static const Word shapes[] = {PASSED, PASSED, PASSED, FAILED, 'D', 'T', 'D' | '-' << 8 | 'D' << 16, -1};
    check->verdicts[check->wanted_slot] = (Verdict){check->wanted_judge, check->wanted_key, shapes[pick % 8]};
}

void fuzz_x12_rules(const uint8_t *data, size_t size) {
    static File words, columns, starts;
    if (!words.data) words = load("rules-words"), columns = load("rules-columns"), starts = load("rules-starts");
    if (size < 8) return;
    const Word *start = (const Word *)starts.data + 1 + 3 * (data[0] % (starts.size / (3 * sizeof(Word))));
    uint8_t flags = data[1], *source = malloc(size - 8 + !(size - 8));
    memcpy(source, data + 8, size - 8);

    Word word_count = (Word)(words.size / sizeof(Word));
    Word *changed = (Word *)words.data + (data[3] << 16 | data[4] << 8 | data[5]) % word_count, before = *changed;
    if (flags & 4) *changed = (int8_t)data[6] * ((Word)1 << data[7] % 56);

    Walk walk = {
        .words = words.data, .columns = columns.data, .source = source, .word_count = word_count,
        .element = '*', .component = ':', .terminator = flags & 8 ? '\n' : '~', .repetition = flags & 16 ? -1 : '^',
        .wrapped = data[7] & 1, .is_utf8 = !(flags & 32), .end = (Word)size - 8,
        .loop = start[1], .state = start[0], .hl_ids = {1, 2, 3},
    };
    Check check = {.verdict_count = flags & 1 ? 256 : 8, .stop = flags & 128 ? data[2] : walk.end, .outer = flags & 2 ? -1 : start[2]};
    check.verdicts = calloc((size_t)check.verdict_count, sizeof(Verdict));
    for (x12_check(&walk, &check); check.wanted_judge; x12_check(&walk, &check))
        judge(&check, flags & 64 ? data[2] ^ (uint8_t)check.wanted_key : 0);
    *changed = before;
    if (walk.offset > walk.end || check.sound_end > walk.offset || check.sound_segments > walk.segments) abort();
    free(source), free(check.verdicts);
}
