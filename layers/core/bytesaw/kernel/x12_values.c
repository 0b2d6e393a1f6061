/* Element values to JSON, in their plain spellings. x12/translation/forms.py and values.py are the definition. */
#include "x12.h"

#define LONGEST_NUMBER 40

/* What is being written: a segment's elements, or the components of one of them. */
typedef struct { const Walk *walk; Segment *noted; /* NULL where a finding is handed back */ bool needs_care, nested; } Scope;

static Cursor put_object(Scope scope, Cursor to, Word form, const Value *values, size_t count);

static bool all_digits(const uint8_t *at, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (at[i] < '0' || at[i] > '9') return false;
    return true;
}

static int two_digits(const uint8_t *at) { return (at[0] - '0') * 10 + at[1] - '0'; }

static Cursor put_escaped(const Walk *walk, Cursor to, Value value) {
    for (const uint8_t *at = value.at, *end = at + value.length; at < end;) {
        Mark spelling = walk->spellings[*at];
        size_t length = spelling.length ? 1 : walk->is_utf8 ? utf8_length(at, end) : 0;
        if (!length) return NULL;
        if (spelling.length) memcpy(to, &spelling, sizeof spelling), to += spelling.length % sizeof spelling, at++;
        else while (length--) *to++ = *at++;
    }
    return to;
}

static inline Cursor put_text(Scope scope, Cursor to, Value value) {
    *to++ = '"';
    if (!scope.needs_care) to = put_padded(to, value.at, value.length);
    else if (!(to = put_escaped(scope.walk, to, value))) return NULL;
    *to++ = '"';
    return to;
}

static Cursor put_whole_part(Cursor to, const uint8_t *at, size_t length) {
    while (length && *at == '0') at++, length--;
    if (length) return put_padded(to, at, length);
    *to++ = '0';
    return to;
}

Value trimmed(Value value) {
    while (value.length && value.at[value.length - 1] == ' ') value.length--;
    while (value.length && *value.at == ' ') value.at++, value.length--;
    return value;
}

/* `places` of implied decimal, or -1 where the text has its own point. */
static Cursor put_number(Cursor to, Value value, Word places) {
    if (value.length > LONGEST_NUMBER || places > 9 || !(value = trimmed(value)).length) return NULL;
    if (*value.at == '-') *to++ = '-';
    if (*value.at == '-' || *value.at == '+') value.at++, value.length--;
    size_t whole = 0;
    while (whole < value.length && all_digits(value.at + whole, 1)) whole++;
    size_t fraction = whole < value.length ? value.length - whole - 1 : 0, zeros = 0;
    const uint8_t *digits = value.at + value.length - fraction;
    if (whole < value.length && (places >= 0 || value.at[whole] != '.' || !all_digits(digits, fraction))) return NULL;
    if (!whole && !fraction) return NULL;
    if (places > 0) {
        fraction = whole < (size_t)places ? whole : (size_t)places;
        zeros = (size_t)places - fraction;
        whole -= fraction;
        digits = value.at + whole;
    }
    to = put_whole_part(to, value.at, whole);
    if (fraction) *to++ = '.';
    while (zeros--) *to++ = '0';
    return put_padded(to, digits, fraction);
}

/* Digits in quotes, with the pattern's other characters between them, as far as the digits go. */
static Cursor put_spaced(Cursor to, Value value, const char *pattern) {
    *to++ = '"';
    for (size_t used = 0; used < value.length && *pattern; pattern++)
        *to++ = *pattern == '#' ? value.at[used++] : (uint8_t)*pattern;
    *to++ = '"';
    return to;
}

bool is_date(Value value) {
    static const int days[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (value.length != 8 || !all_digits(value.at, 8)) return false;
    int year = two_digits(value.at) * 100 + two_digits(value.at + 2);
    int month = two_digits(value.at + 4), day = two_digits(value.at + 6);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return year && month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1] - (month == 2 && !leap);
}

static Cursor put_date(const Walk *walk, Cursor to, Value value) {
    uint8_t whole[8];
    if (value.length == 6) {
        memcpy(whole, two_digits(value.at) >= walk->first_of_1900s ? "19" : "20", 2);
        memcpy(whole + 2, value.at, 6);
        value = (Value){whole, 8};
    }
    return is_date(value) ? put_spaced(to, value, "####-##-##") : NULL;
}

/* With hyphens between them. */
static bool are_dates(Value value, Word count) {
    if (value.length % 9 != 8 || (Word)(value.length / 9 + 1) != count) return false;
    for (size_t i = 0; i < value.length; i += 9)
        if ((i && value.at[i - 1] != '-') || !is_date((Value){value.at + i, 8})) return false;
    return true;
}

/* Whether the value is surely what its qualifier asks for. One that the table lacks asks for nothing. */
static bool fits_format(const Walk *walk, Word index, Value qualifier, Value value) {
    const Word *count = RECORD(Word, walk, index);
    const DateFormat *formats = count ? records(walk, index + 1, sizeof(DateFormat), *count) : NULL;
    if (!formats || qualifier.length > 7) return false;
    Word code = 0;
    for (size_t i = 0; i < qualifier.length; i++) {
        if (qualifier.at[i] <= ' ') return false;
        code = code << 8 | qualifier.at[i];
    }
    for (Word i = 0; i < *count; i++)
        if (formats[i].code == code) return are_dates(value, formats[i].dates);
    return true;
}

bool is_time(Value value) {
    if (value.length < 4 || value.length == 5 || value.length > 8 || !all_digits(value.at, value.length)) return false;
    return two_digits(value.at) <= 23 && value.at[2] <= '5' && (value.length == 4 || value.at[4] <= '5');
}

static Cursor put_time(Cursor to, Value value) { return is_time(value) ? put_spaced(to, value, "##:##:##.##") : NULL; }

size_t split(Value value, Word separator, Value parts[MAX_VALUES]) {
    size_t count = 0, start = 0;
    for (size_t i = 0; i <= value.length; i++) {
        if (i < value.length && value.at[i] != separator) continue;
        if (count == MAX_VALUES) return 0;
        parts[count++] = (Value){value.at + start, i - start};
        start = i + 1;
    }
    return count;
}

static Cursor put_composite(Scope scope, Cursor to, Word form, Value value) {
    Value parts[MAX_VALUES];
    if (scope.nested) return NULL;
    scope.nested = true;
    return put_object(scope, to, form, parts, split(value, scope.walk->component, parts));
}

/* A byte of text becomes one Mark at most, and the other types add only a few bytes. */
static size_t room_for(Value value) { return sizeof(Mark) * value.length + 16; }

/* There must be `room_for` the value. A composite sees to its own. */
static Cursor put_value(Scope scope, Cursor to, const Field *field, Value value) {
    switch (field->type) {
    case TEXT: return put_text(scope, to, value);
    case DECIMAL: return put_number(to, value, -1);
    case DATE: return put_date(scope.walk, to, value);
    case TIME: return put_time(to, value);
    case COMPOSITE: return put_composite(scope, to, field->form, value);
    case DIGITS_OR_TEXT: {
        Value digits = trimmed(value);
        return digits.length && all_digits(digits.at, digits.length) ? put_number(to, digits, 0) : put_text(scope, to, value);
    }
    default: return field->type >= IMPLIED_DECIMAL ? put_number(to, value, field->type - IMPLIED_DECIMAL) : NULL;
    }
}

static Cursor put_repetitions(Scope scope, Cursor to, const Field *field, Value value) {
    Value parts[MAX_VALUES];
    size_t count = split(value, scope.walk->repetition, parts);
    scope.noted = NULL; /* a finding counts once, however often it repeats */
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].length || *parts[i].at == scope.walk->component) return NULL;
        if (!has_room(scope.walk, to, room_for(parts[i]))) return NULL;
        *to++ = i ? ',' : '[';
        if (!(to = put_value(scope, to, field, parts[i]))) return NULL;
    }
    return count && !scope.nested ? put_byte(scope.walk, to, ']') : NULL;
}

static Cursor put_digits(Cursor to, uint64_t number) {
    if (number > 9) to = put_digits(to, number / 10);
    *to++ = (uint8_t)('0' + number % 10);
    return to;
}

/* Such as ,"02": and room for the value after it. */
static Cursor put_numbered_key(const Walk *walk, Cursor to, size_t position, Value value) {
    if (!has_room(walk, to, room_for(value) + 8)) return NULL;
    *to++ = ',', *to++ = '"';
    if (position < 10) *to++ = '0';
    to = put_digits(to, position);
    *to++ = '"', *to++ = ':';
    return to;
}

/* Whether no spelling of the field's type could be this value. */
static bool is_misfit(const Walk *walk, const Field *field, Value value) {
    const Text *bytes = RECORD(Text, walk, field->form);
    if (!bytes || field->repeats || field->type == COMPOSITE || field->type == QUALIFIED_DATE) return false;
    if (bytes->key < 0 || bytes->key_length < 0 || bytes->key > walk->key_bytes - bytes->key_length) return false;
    for (size_t i = 0; i < value.length; i++)
        if (!memchr(walk->keys + bytes->key, value.at[i], (size_t)bytes->key_length)) return true;
    return field->type == DATE && value.length == 8 && all_digits(value.at, 8);
}

/* The values at these places, as text, under one key. */
static Cursor put_leftovers(Scope scope, Cursor to, const Value *values, const uint8_t *places, size_t count) {
    const Text *key = RECORD(Text, scope.walk, scope.walk->leftovers);
    Cursor start = to = key ? put_key(scope.walk, to, key->key, key->key_length, 0) : NULL;
    for (size_t i = 0; to && i < count; i++)
        if ((to = put_numbered_key(scope.walk, to, places[i] + 1u, values[places[i]]))) to = put_text(scope, to, values[places[i]]);
    if (to) *start = '{';
    return put_byte(scope.walk, to, '}');
}

static bool noted(Scope scope, Word form, size_t place, bool has_value) {
    return scope.noted && place < MAX_VALUES && add_note(scope.walk, scope.noted, form, place + 1, has_value);
}

static inline const Field *fields_of(const Walk *walk, Word index, const Form **form) {
    if (!(*form = RECORD(Form, walk, index)) || (*form)->least > (*form)->count) return NULL;
    return records(walk, index + WORDS(Form), sizeof(Field), (*form)->count);
}

/* The required fields from place `first` on. */
static inline bool noted_as_missing(Scope scope, Word index, const Form *form, const Field *fields, Word first) {
    for (Word i = first; i < form->least; i++)
        if (fields[i].required && !noted(scope, index, (size_t)i, false)) return false;
    return true;
}

static Cursor put_object(Scope scope, Cursor to, Word index, const Value *values, size_t count) {
    while (count && !values[count - 1].length) count--;
    const Form *form;
    const Field *fields = fields_of(scope.walk, index, &form);
    if (!fields || !count) return NULL;
    uint8_t leftovers[MAX_VALUES];
    size_t left = 0;
    Cursor start = to;
    for (size_t i = 0; i < count; i++) {
        const Field *field = (Word)i < form->count && fields[i].key_length ? &fields[i] : NULL;
        Value value = values[i];
        if (!value.length) {
            if (field && field->required && !noted(scope, index, i, false)) return NULL;
            continue;
        }
        Cursor after = NULL;
        if (field) {
            if (!(after = put_key(scope.walk, to, field->key, field->key_length, room_for(value)))) return NULL;
            if (field->repeats) after = put_repetitions(scope, after, field, value);
            else if (field->type == TEXT) after = put_text(scope, after, value); /* most are, and this saves a call */
            else if (field->type != QUALIFIED_DATE) after = put_value(scope, after, field, value);
            else after = i && fits_format(scope.walk, field->form, values[i - 1], value) ? put_text(scope, after, value) : NULL;
        }
        if (after) to = after;
        else if ((field && !is_misfit(scope.walk, field, value)) || !noted(scope, index, i, true)) return NULL;
        else leftovers[left++] = (uint8_t)i;
    }
    if (!noted_as_missing(scope, index, form, fields, (Word)count)) return NULL;
    if (left && !(to = put_leftovers(scope, to, values, leftovers, left))) return NULL;
    *start = '{'; /* in place of the first key's comma */
    return put_byte(scope.walk, to, '}');
}

Cursor x12_put_segment(const Walk *walk, Cursor to, Word form, Segment *segment) {
    return put_object((Scope){walk, segment, segment->needs_care, false}, to, form, segment->values + 1, segment->count - 1);
}

bool x12_note_empty(const Walk *walk, Word index, Segment *segment) {
    const Form *form;
    const Field *fields = fields_of(walk, index, &form);
    return fields && noted_as_missing((Scope){walk, segment, false, false}, index, form, fields, 0);
}

static Cursor put_numbered(Scope scope, Cursor to, const Value *values, size_t count, Word repetition, Word component);

static bool holds(Value value, Word separator) { return separator >= 0 && memchr(value.at, (int)separator, value.length); }

/* An array if it has repetitions, an object if it has components, or else text. A separator of -1 is never there. */
static Cursor put_untyped(Scope scope, Cursor to, Value value, Word repetition, Word component) {
    Value parts[MAX_VALUES];
    bool repeats = holds(value, repetition);
    if (!repeats && !holds(value, component)) return has_room(scope.walk, to, room_for(value)) ? put_text(scope, to, value) : NULL;
    size_t count = split(value, repeats ? repetition : component, parts);
    Cursor start = to;
    if (!repeats) to = put_numbered(scope, to, parts, count, -1, -1);
    for (size_t i = 0; repeats && to && i < count; i++)
        if ((to = put_byte(scope.walk, to, ','))) to = put_untyped(scope, to, parts[i], -1, component);
    if (!to || to == start) return NULL;
    *start = repeats ? '[' : '{';
    return put_byte(scope.walk, to, repeats ? ']' : '}');
}

static Cursor put_numbered(Scope scope, Cursor to, const Value *values, size_t count, Word repetition, Word component) {
    for (size_t i = 0; to && i < count; i++)
        if (values[i].length && (to = put_numbered_key(scope.walk, to, i + 1, values[i])))
            to = put_untyped(scope, to, values[i], repetition, component);
    return to;
}

Cursor x12_put_positional(const Walk *walk, Cursor to, Word index, const Segment *segment) {
    const Positional *form = RECORD(Positional, walk, index);
    if (!form || !(to = put_key(walk, to, form->head.key, form->head.key_length, 0))) return NULL;
    Scope scope = {walk, NULL, segment->needs_care, false};
    to = put_numbered(scope, to, segment->values + 1, segment->count - 1, walk->repetition, form->has_components ? walk->component : -1);
    if (to && form->position.key_length && (to = put_key(walk, to, form->position.key, form->position.key_length, 20)))
        to = put_digits(to, (uint64_t)walk->position + (uint64_t)segment->number);
    return put_byte(walk, to, '}');
}
