/* What the kernel's files share. They allocate nothing and keep no state: the caller owns every buffer. */
#ifndef BYTESAW_KERNEL_H
#define BYTESAW_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* Bytes that are compared at once. A comparison gives 0xFF in each byte where it holds. */
typedef uint8_t Block __attribute__((vector_size(16)));
typedef uint64_t Halves __attribute__((vector_size(16)));

/* Bit n is set if byte n is. The multiplication adds up eight bytes in the highest. */
static inline uint64_t bits_of(Block matches) {
    Halves halves = (Halves)(matches & (Block){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
    return (halves[0] * 0x0101010101010101 >> 56) | (halves[1] * 0x0101010101010101 >> 56) << 8;
}

/* The length of the well-formed UTF-8 character of two or more bytes at `at`, or 0. As strict as Python's decoder. */
static inline size_t utf8_length(const uint8_t *at, const uint8_t *end) {
    uint8_t first = at[0];
    size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC2 || first > 0xF4 || (size_t)(end - at) < length) return 0;
    /* The second byte's range rules out overlong forms, surrogates, and anything past U+10FFFF. */
    uint8_t low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    uint8_t high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    if (at[1] < low || at[1] > high) return 0;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xC0) != 0x80) return 0;
    return length;
}

#endif
