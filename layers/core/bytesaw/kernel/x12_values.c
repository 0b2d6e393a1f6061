/* Element values to JSON, in their plain spellings. jobs/fragment/segments.py and values.py are the definition. */
#include "x12.h"

#define LONGEST_NUMBER 40

static bool put_object(Out *out, Word form, const Value *values, size_t count, bool needs_care, bool nested);

static bool all_digits(const uint8_t *at, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (at[i] < '0' || at[i] > '9') return false;
    return true;
}

static int two_digits(const uint8_t *at) { return (at[0] - '0') * 10 + at[1] - '0'; }

static bool put_escaped(Out *out, Value value) {
    uint8_t *to = out->at;
    for (const uint8_t *at = value.at, *end = at + value.length; at < end;) {
        size_t length = *at < 0x80 ? 1 : out->walk->is_utf8 ? utf8_length(at, end) : 0;
        if (*at < ' ' || !length) return false;
        if (*at == '"' || *at == '\\') *to++ = '\\';
        while (length--) *to++ = *at++;
    }
    out->at = to;
    return true;
}

static inline bool put_text(Out *out, Value value, bool needs_care) {
    *out->at++ = '"';
    if (!needs_care) put_padded(out, value.at, value.length);
    else if (!put_escaped(out, value)) return false;
    *out->at++ = '"';
    return true;
}

static void put_whole_part(Out *out, const uint8_t *at, size_t length) {
    while (length && *at == '0') at++, length--;
    if (length) put_padded(out, at, length);
    else *out->at++ = '0';
}

/* `places` of implied decimal, or -1 where the text has its own point. */
static bool put_number(Out *out, Value value, Word places) {
    if (value.length > LONGEST_NUMBER || places > 9) return false;
    if (*value.at == '-') *out->at++ = *value.at++, value.length--;
    size_t whole = 0;
    while (whole < value.length && all_digits(value.at + whole, 1)) whole++;
    size_t fraction = whole < value.length ? value.length - whole - 1 : 0, zeros = 0;
    const uint8_t *digits = value.at + value.length - fraction;
    if (whole < value.length && (places >= 0 || value.at[whole] != '.' || !all_digits(digits, fraction))) return false;
    if (!whole && !fraction) return false;
    if (places > 0) {
        fraction = whole < (size_t)places ? whole : (size_t)places;
        zeros = (size_t)places - fraction;
        whole -= fraction;
        digits = value.at + whole;
    }
    put_whole_part(out, value.at, whole);
    if (fraction) *out->at++ = '.';
    while (zeros--) *out->at++ = '0';
    put_padded(out, digits, fraction);
    return true;
}

/* Digits in quotes, with the pattern's other characters between them, as far as the digits go. */
static bool put_spaced(Out *out, Value value, const char *pattern) {
    *out->at++ = '"';
    for (size_t used = 0; used < value.length && *pattern; pattern++)
        *out->at++ = *pattern == '#' ? value.at[used++] : (uint8_t)*pattern;
    *out->at++ = '"';
    return true;
}

static bool put_date(Out *out, Value value) {
    static const int days[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (value.length != 8 || !all_digits(value.at, 8)) return false;
    int year = two_digits(value.at) * 100 + two_digits(value.at + 2);
    int month = two_digits(value.at + 4), day = two_digits(value.at + 6);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (!year || month < 1 || month > 12 || day < 1 || day > days[month - 1] - (month == 2 && !leap)) return false;
    return put_spaced(out, value, "####-##-##");
}

static bool put_time(Out *out, Value value) {
    if (value.length < 4 || value.length == 5 || value.length > 8 || !all_digits(value.at, value.length)) return false;
    if (two_digits(value.at) > 23 || value.at[2] > '5' || (value.length > 4 && value.at[4] > '5')) return false;
    return put_spaced(out, value, "##:##:##.##");
}

/* The number of parts, or 0 if there are too many. */
static size_t split(Value value, Word separator, Value parts[MAX_VALUES]) {
    size_t count = 0, start = 0;
    for (size_t i = 0; i <= value.length; i++) {
        if (i < value.length && value.at[i] != separator) continue;
        if (count == MAX_VALUES) return 0;
        parts[count++] = (Value){value.at + start, i - start};
        start = i + 1;
    }
    return count;
}

static bool put_composite(Out *out, Word form, Value value, bool needs_care) {
    Value parts[MAX_VALUES];
    return put_object(out, form, parts, split(value, out->walk->component, parts), needs_care, true);
}

/* Escapes at most double a text, and the other types add only a few bytes. */
static size_t room_for(Value value) { return 2 * value.length + 16; }

static bool put_value(Out *out, const Field *field, Value value, bool needs_care, bool nested) {
    if (!has_room(out, room_for(value))) return false;
    switch (field->type) {
    case TEXT: return put_text(out, value, needs_care);
    case DECIMAL: return put_number(out, value, -1);
    case DATE: return put_date(out, value);
    case TIME: return put_time(out, value);
    case COMPOSITE: return !nested && put_composite(out, field->form, value, needs_care);
    default: return field->type >= IMPLIED_DECIMAL && put_number(out, value, field->type - IMPLIED_DECIMAL);
    }
}

static bool put_repetitions(Out *out, const Field *field, Value value, bool needs_care) {
    Value parts[MAX_VALUES];
    size_t count = split(value, out->walk->repetition, parts);
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].length || *parts[i].at == out->walk->component) return false;
        if (!put_byte(out, i ? ',' : '[') || !put_value(out, field, parts[i], needs_care, false)) return false;
    }
    return count && put_byte(out, ']');
}

static bool put_object(Out *out, Word index, const Value *values, size_t count, bool needs_care, bool nested) {
    while (count && !values[count - 1].length) count--;
    const Form *form = RECORD(Form, out->walk, index);
    if (!form || !count || (Word)count < form->least || (Word)count > form->count) return false;
    const Field *fields = records(out->walk, index + WORDS(Form), sizeof(Field), (Word)count);
    if (!fields) return false;
    uint8_t *start = out->at;
    for (size_t i = 0; i < count; i++) {
        const Field *field = &fields[i];
        if (!values[i].length) {
            if (field->required) return false;
        } else if (!put_key(out, field->key, field->key_length)) {
            return false;
        } else if (field->type == TEXT && !field->repeats) { /* most are, and this saves a call */
            if (!has_room(out, room_for(values[i])) || !put_text(out, values[i], needs_care)) return false;
        } else if (field->repeats) {
            if (nested || !put_repetitions(out, field, values[i], needs_care)) return false;
        } else if (!put_value(out, field, values[i], needs_care, nested)) {
            return false;
        }
    }
    *start = '{'; /* in place of the first key's comma */
    return put_byte(out, '}');
}

bool x12_put_segment(Out *out, Word form, const Segment *segment) {
    return put_object(out, form, segment->values + 1, segment->count - 1, segment->needs_care, false);
}
