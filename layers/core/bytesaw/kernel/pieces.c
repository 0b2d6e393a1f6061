/* One key's spilled rows as JSON or CSV. jobs/partition/formats.py is the definition, and pieces.py the binding. */
#include "rows.h"

enum { STRING, BARE_OR_NULL, QUOTED_OR_NULL, LEFT_OUT, CSV_FIELD };

/* `before` is the JSON between the last value and this one. It has a string's quotes. */
typedef struct { const uint8_t *before; size_t before_size; uint8_t kind; } Column;

typedef struct {
    const Column *columns;
    size_t width;
    const uint8_t *after; /* what follows every row */
    size_t after_size;
    uint8_t *out;
    size_t out_size;
    size_t written;
    const uint8_t *needs_quotes; /* for each of 256 bytes, whether a CSV_FIELD that holds it does */
} Format;

/* Returns the mark that ends the value, or NULL. */
static inline const uint8_t *put_escaped(Writer *out, Stops *stops, const uint8_t *at) {
    static const uint8_t escapes[256] = {['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    for (const uint8_t *stop; (stop = next_stop(stops, at)) < stops->end; at = stop + 1) {
        if (!put_ahead(out, at, (size_t)(stop - at), stops->end)) return NULL;
        if (*stop >= ROW_END) return stop;
        if (!escapes[*stop] || !put_byte(out, '\\') || !put_byte(out, escapes[*stop])) return NULL;
    }
    return NULL;
}

static inline const uint8_t *put_csv(Writer *out, const uint8_t *needs_quotes, const uint8_t *at, const uint8_t *end) {
    const uint8_t *mark = at;
    uint8_t quoted = 0;
    while (mark < end && *mark < ROW_END) quoted |= needs_quotes[*mark++];
    if (mark == end) return NULL;
    if (!quoted) return put(out, at, (size_t)(mark - at)) ? mark : NULL;
    if (!put_byte(out, '"')) return NULL;
    for (; at < mark; at++)
        if (!put_byte(out, *at) || (*at == '"' && !put_byte(out, '"'))) return NULL;
    return put_byte(out, '"') ? mark : NULL;
}

static inline const uint8_t *put_value(Writer *out, uint8_t kind, Stops *stops, const uint8_t *at) {
    const uint8_t *end = stops->end;
    if (kind == LEFT_OUT) {
        while (at < end && *at < ROW_END) at++;
        return at < end ? at : NULL;
    }
    if (kind != STRING && at < end && *at >= ROW_END) return put(out, (const uint8_t *)"null", 4) ? at : NULL;
    if (kind == QUOTED_OR_NULL && !put_byte(out, '"')) return NULL;
    at = put_escaped(out, stops, at);
    return kind != QUOTED_OR_NULL || put_byte(out, '"') ? at : NULL;
}

/* Writes the rows from `start`, which have no keys, as objects or lines of CSV. */
EXPORT size_t pieces_write(Format *format, const uint8_t *data, size_t start, size_t size) {
    Writer out = {format->out, format->out + format->out_size};
    format->written = 0;
    while (start < size && format->width) {
        const uint8_t *at = data + start;
        Stops stops = {at, data + size, '\\', ROW_END, 0};
        for (size_t index = 0; index < format->width; index++) {
            const Column *column = &format->columns[index];
            if (!put(&out, column->before, column->before_size)) return start;
            at = column->kind == CSV_FIELD ? put_csv(&out, format->needs_quotes, at, data + size)
                                           : put_value(&out, column->kind, &stops, at);
            if (!at || *at++ != (index + 1 < format->width ? SEPARATOR : ROW_END)) return start;
        }
        if (!put(&out, format->after, format->after_size)) return start;
        format->written = (size_t)(out.at - format->out);
        start = (size_t)(at - data);
    }
    return start;
}
