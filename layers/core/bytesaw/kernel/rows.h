/* What rows.c and pieces.c share: the marks in a spilled row, writing to a buffer, and passing over plain bytes. */
#ifndef BYTESAW_ROWS_H
#define BYTESAW_ROWS_H

#include "kernel.h"

enum { KEY_END = 0xFD, ROW_END = 0xFE, SEPARATOR = 0xFF }; /* as in spill.py */

typedef struct { uint8_t *at, *end; } Writer;

static inline bool put(Writer *out, const uint8_t *from, size_t size) {
    if (size > (size_t)(out->end - out->at)) return false;
    uint8_t *to = out->at;
    out->at += size;
    /* Most values are short, and two copies of a fixed size, which may overlap, are quicker than a call. */
    if (size > 16) memcpy(to, from, size);
    else if (size >= 8) memcpy(to, from, 8), memcpy(to + size - 8, from + size - 8, 8);
    else if (size >= 4) memcpy(to, from, 4), memcpy(to + size - 4, from + size - 4, 4);
    else if (size) to[0] = from[0], to[size / 2] = from[size / 2], to[size - 1] = from[size - 1];
    return true;
}

static inline bool put_byte(Writer *out, uint8_t byte) { return put(out, &byte, 1); }

/* As `put`, where all before `end` may be read. Copying too much of a short value saves a branch on its size. */
static inline bool put_ahead(Writer *out, const uint8_t *from, size_t size, const uint8_t *end) {
    if (size > 16 || end - from < 16 || out->end - out->at < 16) return put(out, from, size);
    memcpy(out->at, from, 16);
    out->at += size;
    return true;
}

/* The bytes that need a look are control characters, the quote, `other`, and those from `high` up.
 * `bits` has them for the 64 bytes at `base`. While it is 0, nothing is known. */
typedef struct { const uint8_t *base, *end; uint8_t other, high; uint64_t bits; } Stops;

/* The first such byte from `at`, or the end. `at` must never go back. */
static inline const uint8_t *next_stop(Stops *stops, const uint8_t *at) {
    size_t passed = (size_t)(at - stops->base);
    if (passed < 64 && stops->bits >> passed) return at + __builtin_ctzll(stops->bits >> passed);
    for (;; at += 64) {
        uint8_t last[64];
        const uint8_t *from = at;
        if (stops->end - at < 64) from = memcpy(memset(last, 0, 64), at, (size_t)(stops->end - at)); /* 0 is a stop */
        stops->base = at, stops->bits = 0;
        for (size_t i = 0; i < 64; i += 16) {
            Block block;
            memcpy(&block, from + i, 16);
            Block found = (Block)((block < ' ') | (block == '"') | (block == stops->other) | (block >= stops->high));
            stops->bits |= bits_of(found) << i;
        }
        if (stops->bits) return at + __builtin_ctzll(stops->bits);
    }
}

#endif
