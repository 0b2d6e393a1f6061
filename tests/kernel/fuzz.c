/* One libFuzzer entry for the whole kernel. The first byte picks the part. */
#include <stddef.h>
#include <stdint.h>

void fuzz_x12(const uint8_t *data, size_t size);
void fuzz_x12_rules(const uint8_t *data, size_t size);
void fuzz_rows(const uint8_t *data, size_t size);
void fuzz_records(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const parts[])(const uint8_t *, size_t) = {fuzz_x12, fuzz_rows, fuzz_records, fuzz_x12_rules};
    if (size) parts[data[0] % 4](data + 1, size - 1);
    return 0;
}
