/* What rows.c and pieces.c share: the marks in a spilled row, and writing to a buffer that may fill. */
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

#endif
