/* Vouches that whole iterations of a loop break no rule. x12/grammar/rules.py is the definition, and gives all findings.
 *
 * It stops at whatever is not surely sound, and never says why. It knows no code and no rule on which elements go
 * together: it asks Python about each short value or set of positions the first time, and then looks the verdict up.
 */
#include "x12_rules.h"

typedef struct { Walk *walk; Check *check; } Checker;
typedef struct { Word digits, places /* -1 with no point */, value; } Number;

static inline Word verdict_on(const Checker *checker, Word judge, uint64_t key) {
    Check *check = checker->check;
    uint64_t slot = (key + ((uint64_t)judge << 32) + (uint64_t)judge) * 0x9E3779B97F4A7C15 >> 44;
    for (Word tries = 0; tries < check->verdict_count; tries++, slot++) {
        const Verdict *found = &check->verdicts[slot &= (uint64_t)check->verdict_count - 1];
        if (found->judge == judge && found->key == (Word)key) return found->verdict;
        if (found->judge) continue;
        check->wanted_judge = judge, check->wanted_key = (Word)key, check->wanted_slot = (Word)slot;
        break;
    }
    return FAILED;
}

/* The key is the value's bytes, first lowest, and its length in the highest. */
static inline Word verdict_on_value(const Checker *checker, Word judge, Value value) {
    uint64_t bytes;
    if (value.length > LONGEST_KEY) return FAILED;
    memcpy(&bytes, value.at, sizeof bytes);
    return verdict_on(checker, judge, (bytes & ((1ull << 8 * value.length) - 1)) | (uint64_t)value.length << 56);
}

/* With no digits, unless it is digits with at most a minus and a point. */
static inline Number number_of(Value value) {
    Number number = {0, -1, 0};
    bool negative = value.length && *value.at == '-';
    for (size_t i = negative; i < value.length; i++) {
        unsigned digit = value.at[i] - '0';
        if (digit <= 9 && number.digits++ < MAX_DIGITS) number.value = number.value * 10 + digit;
        else if (value.at[i] == '.' && number.places < 0) number.places = (Word)(value.length - i - 1);
        else return (Number){0, -1, 0};
    }
    if (negative) number.value = -number.value;
    return number;
}

/* In characters, or 0 if it is blank, or holds a control character or a separator. */
static inline Word text_length(const Walk *walk, Value value) {
    if (value.at[value.length - 1] == ' ' && !trimmed(value).length) return 0;
    Block unusual = {0}, block;
    for (size_t i = 0; i < value.length; i += sizeof block) {
        memcpy(&block, value.at + i, sizeof block);
        uint8_t left = value.length - i < sizeof block ? (uint8_t)(value.length - i) : sizeof block;
        Block marks = (Block)((block == (uint8_t)walk->component) | (block == (uint8_t)walk->repetition));
        Block inside = (Block)((Block){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} < left);
        unusual |= (marks | (Block)((block < ' ') | (block > '~'))) & inside;
    }
    if (!(((Halves)unusual)[0] | ((Halves)unusual)[1])) return (Word)value.length;
    Word length = 0;
    for (const uint8_t *at = value.at, *end = at + value.length; at < end; length++) {
        size_t size = *at < 0x7F ? 1 : walk->is_utf8 ? utf8_length(at, end) : 0;
        if (!size || *at < ' ' || *at == walk->component || *at == walk->repetition) return 0;
        at += size;
    }
    return length;
}

static bool fits_format(const Checker *checker, Word formats, Value qualifier, Value value) {
    const Word *longest = RECORD(Word, checker->walk, formats);
    if (!longest) return false;
    uint64_t shape = (Word)qualifier.length > *longest ? PASSED : (uint64_t)verdict_on_value(checker, formats, qualifier);
    if (shape == PASSED) return true;
    size_t used = 0;
    for (uint8_t part; (part = (uint8_t)shape); shape >>= 8) {
        Value next = {value.at + used, part == 'D' ? 8 : part == 'T' ? 4 : 1};
        if ((used += next.length) > value.length) return false;
        if (!(part == 'D' ? is_date(next) : part == 'T' ? is_time(next) : *next.at == part)) return false;
    }
    return used == value.length;
}

static bool are_sound(const Checker *checker, Word index, const Value *values, size_t count, bool nested);

static bool components_are_sound(const Checker *checker, Word index, Value value) {
    Value parts[MAX_VALUES];
    size_t count = split(value, checker->walk->component, parts);
    return count && are_sound(checker, index, parts, count, true);
}

static inline bool is_sound(const Checker *checker, const FieldRules *field, Value value, bool nested) {
    Word length = 0;
    if (field->kind == COMPONENTS) return !nested && components_are_sound(checker, field->components, value);
    if (field->kind == ANY_TEXT) length = text_length(checker->walk, value);
    else if (field->kind == WHOLE_NUMBER || field->kind == ANY_NUMBER) {
        Number number = number_of(value);
        length = field->kind == ANY_NUMBER || number.places < 0 ? number.digits : 0;
    } else if (field->kind == A_DATE ? is_date(value) : field->kind == A_TIME && is_time(value)) length = (Word)value.length;
    if (length && length >= field->shortest && length <= field->longest) return true;
    return verdict_on_value(checker, (const Word *)field - checker->walk->words, value);
}

static bool repetitions_are_sound(const Checker *checker, const FieldRules *field, Value value, bool nested) {
    Value parts[MAX_VALUES];
    size_t count = split(value, checker->walk->repetition, parts);
    for (size_t i = 0; i < count; i++)
        if (!parts[i].length || !is_sound(checker, field, parts[i], nested)) return false;
    return count && (Word)count <= field->repeats;
}

static bool are_sound(const Checker *checker, Word index, const Value *values, size_t count, bool nested) {
    const Word *known = RECORD(Word, checker->walk, index);
    const FieldRules *fields = known ? records(checker->walk, index + 1, sizeof(FieldRules), *known) : NULL;
    if (!fields || *known > MAX_FIELDS) return false;
    uint64_t present = 0;
    for (size_t i = 0; i < count; i++) {
        if (!values[i].length) continue;
        if ((Word)i >= *known) return false;
        const FieldRules *field = &fields[i];
        if (!(field->repeats ? repetitions_are_sound(checker, field, values[i], nested) : is_sound(checker, field, values[i], nested)))
            return false;
        if (field->formats && i && !fits_format(checker, field->formats, trimmed(values[i - 1]), values[i])) return false;
        present |= 1ull << i;
    }
    return verdict_on(checker, index, present);
}

/* False unless the result is exact. */
static bool add(Check *check, const Term *term, const Segment *segment) {
    Number amount = {1, -1, 1};
    Word weight = term->weight;
    if (term->sum < 0 || term->sum >= MAX_SUMS || term->element < 0) return false;
    if (term->element) {
        Value value = (size_t)term->element < segment->count ? trimmed(segment->values[term->element]) : (Value){NULL, 0};
        if (!value.length) return true;
        if (!(amount = number_of(value)).digits) return false;
    }
    for (; amount.places > 0; amount.places--, weight /= 10)
        if (weight % 10) return false;
    Word *sum = &check->sums[term->sum];
    return !__builtin_mul_overflow(amount.value, weight, &amount.value) && !__builtin_add_overflow(*sum, amount.value, sum);
}

static bool count_use(Check *check, const Rules *rules, const Segment *segment) {
    if (rules->first_reset < 0 || rules->resets < 0 || rules->resets > MAX_COUNTERS - rules->first_reset) return false;
    if (rules->resets) memset(check->counters + rules->first_reset, 0, (size_t)rules->resets * sizeof(Word));
    if (rules->counter < 0) return true;
    if (rules->counter >= MAX_COUNTERS || ++check->counters[rules->counter] > rules->limit) return false;
    if (!rules->numbered) return true;
    Number number = number_of(segment->count > 1 ? segment->values[1] : (Value){NULL, 0});
    return number.places < 0 && number.value == check->counters[rules->counter];
}

static void mark_as_sound(const Walk *walk, Check *check) {
    check->sound_end = check->base + walk->offset, check->sound_state = walk->state;
    check->sound_segments = walk->segments, check->sound_items = walk->items;
    memcpy(check->sound_hl_ids, walk->hl_ids, sizeof walk->hl_ids);
    memcpy(check->sound_sums, check->sums, sizeof check->sums);
}

/* It changes nothing that matters before it has every verdict, as the segment is offered again after each that is wanted. */
static bool take(void *taker, const Move *move, const Segment *segment) {
    const Checker *checker = taker;
    Walk *walk = checker->walk;
    Check *check = checker->check;
    const Rules *rules = RECORD(Rules, walk, move->form);
    const Term *terms = rules ? records(walk, move->form + WORDS(Rules), sizeof(Term), rules->terms) : NULL;
    if (!terms || rules->kept_sums < 0 || rules->sums > MAX_SUMS) return false;

    bool is_past = check->base + walk->offset >= check->stop, begins_iteration = move->depth <= check->outer;
    if (walk->segments) { /* what the first move shows is about the segments before it */
        for (Word i = rules->kept_sums; i < check->open_sums; i++)
            if (check->sums[i]) return false;
        if (move->flags & WARNS) return false;
        if (begins_iteration || (is_past && check->outer < 0)) mark_as_sound(walk, check);
    }
    if (is_past || (begins_iteration && (move->loop != walk->loop || move->depth != check->outer))) return false;

    if (rules->fields && !(segment->count && are_sound(checker, rules->fields, segment->values + 1, segment->count - 1, false)))
        return false;
    for (Word i = 0; i < rules->terms; i++)
        if (!add(check, &terms[i], segment)) return false;
    check->open_sums = rules->sums;
    walk->items += !!(move->flags & OPENS_ITEM);
    if (!count_use(check, rules, segment)) return false;
    if (move->flags & ENDS) check->sound_segments = ++walk->segments; /* nothing after it can tell against it */
    return !(move->flags & ENDS);
}

EXPORT bool x12_check(Walk *walk, Check *check) {
    check->wanted_judge = 0;
    return x12_follow(walk, take, &(Checker){walk, check});
}
