/* Walks whole iterations of one repeating loop, or whole transactions, and can write them as JSON. walker.py and
 * translator.py are the definition.
 *
 * An iteration counts only once the segment after it is known to close it. At anything unusual the walk stops, and
 * what it reports is the end of the last iteration that counted.
 */
#include "x12.h"

#define MAX_FORKS 32
#define IN_PLACE inline __attribute__((always_inline)) /* for what every walk does at every segment */

#define STRIDE (2 * sizeof(Block)) /* most segments are shorter, and it is within SLACK */

/* An open JSON object: its latest member, the latest group, and which of that group it has had. */
typedef struct { const Member *member; Word group; uint64_t used; bool has_leftovers; } Frame;

typedef struct {
    Walk *walk;
    const uint8_t *start, *stop; /* the segment's source, without its terminator */
    Segment segment;             /* `count` is 0 until it has been split */
    Word hl_ids[MAX_DEPTH];
    bool hl_ids_changed;
    Cursor to;
    Frame frames[MAX_DEPTH + 1];
    Word depth; /* of the innermost open object */
} Walker;

static bool is_padding(uint8_t byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t' || byte == 0 || byte == 0x1A);
}

/* False if there are too many values. The text must have SLACK bytes after it. */
static inline bool find_values(Segment *segment, const uint8_t *text, size_t length, uint8_t element) {
    size_t count = 0, start = 0;
    uint64_t unusual = 0;
    for (size_t base = 0; base < length; base += STRIDE) {
        uint64_t separators = 0, others = 0;
        for (size_t i = 0; i < STRIDE; i += sizeof(Block)) {
            Block block;
            memcpy(&block, text + base + i, sizeof block);
            separators |= bits_of((Block)(block == element)) << i;
            others |= bits_of((Block)((block < ' ') | (block >= 0x80) | (block == '"') | (block == '\\'))) << i;
        }
        uint64_t inside = length - base < STRIDE ? (1ull << (length - base)) - 1 : ~0ull;
        unusual |= others & ~separators & inside;
        for (separators &= inside; separators; separators &= separators - 1) {
            size_t end = base + (size_t)__builtin_ctzll(separators);
            if (count == MAX_VALUES) return false;
            segment->values[count++] = (Value){text + start, end - start};
            start = end + 1;
        }
    }
    segment->values[count] = (Value){text + start, length - start};
    segment->count = count + 1;
    segment->needs_care = unusual;
    return true;
}

/* For a segment that has line breaks, or too little after it. */
static bool split_copy(Walker *walker) {
    Segment *segment = &walker->segment;
    size_t length = 0;
    for (const uint8_t *at = walker->start; at < walker->stop; at++) {
        if (*at == '\r' || *at == '\n') continue;
        if (!walker->walk->wrapped && at != walker->start + length) return false; /* a break came before this byte */
        segment->text[length++] = *at;
    }
    return find_values(segment, segment->text, length, (uint8_t)walker->walk->element);
}

static inline bool split_segment(Walker *walker) {
    const Walk *walk = walker->walk;
    Segment *segment = &walker->segment;
    const uint8_t *text = walker->start;
    size_t length = (size_t)(walker->stop - text);
    if (segment->count) return true;
    if (length > MAX_SEGMENT) return false;
    if (walk->source + walk->end - walker->stop < SLACK) return split_copy(walker);
    if (!find_values(segment, text, length, (uint8_t)walk->element)) return false;
    bool wrapped = segment->needs_care && (memchr(text, '\n', length) || memchr(text, '\r', length));
    return !wrapped || split_copy(walker);
}

static bool in_id(const Walk *walk, uint8_t byte) { return byte >= '0' && byte != walk->element; }

/* The column of the segment's id, or 0. The scan seldom needs more of a segment than this. */
static IN_PLACE Word column_of(Walker *walker) {
    Value id = {walker->start, 0};
    if (walker->stop - walker->start > 3) id.length = 3 - (id.at[2] == walker->walk->element);
    bool plain = id.length && in_id(walker->walk, id.at[1]) && in_id(walker->walk, id.at[id.length - 1]);
    if (!plain || id.at[id.length] != walker->walk->element) {
        if (!split_segment(walker)) return 0;
        id = walker->segment.values[0];
    }
    if (id.length < 2 || id.length > 3) return 0;
    /* An id of two characters repeats its last as the third, and is told apart by its length. */
    unsigned first = id.at[0] - '0', second = id.at[1] - '0', last = id.at[id.length - 1] - '0';
    if (first >= ID_BASE || second >= ID_BASE || last >= ID_BASE || id.at[0] == walker->walk->element) return 0;
    size_t place = (((id.length - 2) * ID_BASE + first) * ID_BASE + second) * ID_BASE + last;
    if (!walker->walk->columns[place]) walker->walk->wanted_id = (Word)place + 1;
    return walker->walk->columns[place];
}

static Value element_of(const Segment *segment, Word position) {
    return position >= 0 && (size_t)position < segment->count ? segment->values[position] : (Value){segment->text, 0};
}

static Value component_of(Value value, Word position, Word separator) {
    size_t start = 0;
    for (size_t i = 0; i <= value.length; i++) {
        if (i < value.length && value.at[i] != separator) continue;
        if (--position == 0) return (Value){value.at + start, i - start};
        start = i + 1;
    }
    return (Value){value.at, 0};
}

static Word choose_by_code(Walker *walker, Word index) {
    const Fork *fork = RECORD(Fork, walker->walk, index);
    const Branch *branches = fork ? records(walker->walk, index + WORDS(Fork), sizeof(Branch), fork->count) : NULL;
    if (!branches || fork->component < 0) return 0;
    Value value = element_of(&walker->segment, fork->element);
    if (fork->component) value = component_of(value, fork->component, walker->walk->component);
    if (value.length > 7) return 0;
    Word code = 0;
    for (size_t i = 0; i < value.length; i++) {
        if (value.at[i] <= ' ') return 0;
        code = code << 8 | value.at[i];
    }
    for (Word i = 0; i < fork->count; i++)
        if (branches[i].code == code) return branches[i].choice;
    return fork->otherwise;
}

/* -1 unless it is a number. An empty one is 0. */
static Word hl_id(Value value) {
    Word id = 0;
    for (size_t i = 0; i < value.length; i++) {
        if (i == 15 || value.at[i] < '0' || value.at[i] > '9') return -1;
        id = id * 10 + value.at[i] - '0';
    }
    return id;
}

/* Also says at which level the segment's own id would stand. */
static Word choose_by_parent(Walker *walker, Word index, Word *level) {
    const Levels *levels = RECORD(Levels, walker->walk, index);
    const Word *choices = levels ? records(walker->walk, index + WORDS(Levels), sizeof(Word), levels->count) : NULL;
    if (!choices || levels->count < 1 || levels->count > MAX_DEPTH) return 0;
    Word own = hl_id(element_of(&walker->segment, 1)), parent = hl_id(element_of(&walker->segment, 2));
    if (own <= 0 || parent < 0) return 0;
    if (levels->no_gaps && levels->count > 1 && own - 2 == walker->hl_ids[levels->count - 2]) return 0;
    *level = parent ? levels->count - 1 : 0;
    while (*level && walker->hl_ids[*level - 1] != parent) --*level;
    return parent && !*level ? 0 : choices[*level];
}

static Word choose_by_count(Walker *walker, Word index) {
    const LevelCount *fork = RECORD(LevelCount, walker->walk, index);
    Word count = hl_id(element_of(&walker->segment, 1));
    if (!fork || fork->depth < 1 || fork->depth > MAX_DEPTH || count < 0) return 0;
    return count - 1 == walker->hl_ids[fork->depth - 1] ? 0 : fork->choice;
}

static IN_PLACE const Move *choose(Walker *walker, Word state, Word *hl_level) {
    Walk *walk = walker->walk;
    Word column = column_of(walker);
    const Word *row = records(walk, state, sizeof(Word), column + 1);
    if (!column || !row) return NULL;
    if (!row[column]) walk->wanted_state = state, walk->wanted_column = column;
    Word index = row[column];
    for (int forks = 0; forks < MAX_FORKS; forks++) {
        const Word *kind = RECORD(Word, walk, index);
        if (!kind || *kind == HAND_BACK) return NULL;
        if (*kind == MOVE) return RECORD(Move, walk, index);
        if (!split_segment(walker)) return NULL;
        if (*kind == FORK) index = choose_by_code(walker, index);
        else index = *kind == LEVELS ? choose_by_parent(walker, index, hl_level) : choose_by_count(walker, index);
    }
    return NULL;
}

static inline Cursor close_to(Walker *walker, Cursor to, Word depth) {
    for (; walker->depth > depth; walker->depth--) {
        const Member *last = walker->frames[walker->depth].member;
        if (last) to = put_mark(walker->walk, to, last->after);
        to = put_byte(walker->walk, to, '}');
    }
    return to;
}

/* Write what comes before a member's value. NULL if its array has been closed: only Python can add to that. */
static inline Cursor begin_member(Walker *walker, Cursor to, Word index) {
    const Walk *walk = walker->walk;
    Frame *frame = &walker->frames[walker->depth];
    const Member *member = RECORD(Member, walk, index), *last = frame->member;
    if (!member) return NULL;
    if (member == last) return member->between.length ? put_mark(walk, to, member->between) : NULL;
    if (member->group < 0) { /* the segments that have no place, which may come between any two others */
        if (frame->has_leftovers) return NULL;
        frame->has_leftovers = true;
    } else {
        if (frame->group != member->group) frame->group = member->group, frame->used = 0;
        if (!member->bit || frame->used & (uint64_t)member->bit) return NULL;
        frame->used |= (uint64_t)member->bit;
    }
    frame->member = member;
    if (last) to = put_byte(walk, put_mark(walk, to, last->after), ',');
    return to ? put_key(walk, to, member->key, member->key_length, 0) : NULL;
}

static inline bool is_empty(const Segment *segment) {
    const Value *id = segment->values, *last = id + segment->count - 1;
    return (size_t)(last->at + last->length - id->at) == id->length + segment->count - 1;
}

static IN_PLACE Cursor write_segment(Walker *walker, Cursor to, const Move *move, bool begins_iteration) {
    const Walk *walk = walker->walk;
    if (!split_segment(walker) || move->depth > walker->depth) return NULL;
    to = close_to(walker, to, move->depth);
    if (move->loop) {
        const Member *loop = RECORD(Member, walk, move->loop);
        if (!begins_iteration) to = begin_member(walker, to, move->loop);
        else if (walk->segments) to = loop ? put_mark(walk, to, loop->between) : NULL;
        if (move->flags & BY_POSITION) return to ? x12_put_positional(walk, to, move->form, &walker->segment) : NULL;
        if (walker->depth == MAX_DEPTH) return NULL;
        to = put_byte(walk, to, '{');
        walker->frames[++walker->depth] = (Frame){NULL, -1, 0, false};
    }
    if (move->member) {
        if (!(move->flags & BY_POSITION) && is_empty(&walker->segment)) return x12_note_empty(walk, move->form, &walker->segment) ? to : NULL;
        to = begin_member(walker, to, move->member);
        if (to && move->flags & BY_POSITION) return x12_put_positional(walk, to, move->form, &walker->segment);
        return to ? x12_put_segment(walk, to, move->form, &walker->segment) : NULL;
    }
    const Form *structure = RECORD(Form, walk, move->form);
    return structure && !walker->segment.needs_care && (Word)walker->segment.count - 1 <= structure->count ? to : NULL;
}

/* Write the segment if the walk translates, and pass it. */
static IN_PLACE bool take(Walker *walker, const Move *move, Word number, Word hl_level, bool begins_iteration) {
    const Walk *walk = walker->walk;
    if (walk->out) {
        walker->segment.offset = walker->start - walk->source, walker->segment.number = number;
        bool warns = move->flags & WARNS && (number || !begins_iteration); /* the caller has the first iteration's */
        if (warns && !add_note(walk, &walker->segment, (const Word *)move - walk->words, 0, false)) return false;
        if (!(walker->to = write_segment(walker, walker->to, move, begins_iteration))) return false;
    }
    if (hl_level >= 0 && move->loop) {
        walker->hl_ids[hl_level] = hl_id(element_of(&walker->segment, 1));
        walker->hl_ids_changed = true;
    }
    return true;
}

static bool commit(Walker *walker, Word depth, Word state, Word segments, Word items) {
    Walk *walk = walker->walk;
    if (walk->out && !(walker->to = close_to(walker, walker->to, depth))) return false;
    walk->offset = walker->start - walk->source;
    walk->state = state, walk->segments = segments, walk->items = items, walk->note_count = walker->segment.notes;
    walk->written = walk->out ? walker->to - walk->out : 0;
    if (walker->hl_ids_changed) memcpy(walk->hl_ids, walker->hl_ids, sizeof walk->hl_ids);
    walker->hl_ids_changed = false;
    return true;
}

static void prepare(Walker *walker, Walk *walk) {
    walker->walk = walk;
    memcpy(walker->hl_ids, walk->hl_ids, sizeof walker->hl_ids);
    walker->hl_ids_changed = false;
    walker->to = walk->out;
    walker->segment.notes = 0;
}

/* False if the source has no other whole segment. */
static inline bool find_segment(Walker *walker, const uint8_t *at, const uint8_t *end) {
    while (at < end && (is_padding(*at) || *at == walker->walk->terminator)) at++;
    walker->start = at, walker->segment.count = 0;
    return (walker->stop = memchr(at, (int)walker->walk->terminator, (size_t)(end - at)));
}

bool x12_follow(Walk *walk, bool (*offer)(void *taker, const Move *move, const Segment *segment), void *taker) {
    walk->wanted_state = walk->wanted_id = 0;
    if (walk->offset < 0 || walk->offset > walk->end) return false;
    Walker walker;
    prepare(&walker, walk);
    for (const uint8_t *at = walk->source + walk->offset;; at = walker.stop + 1, walk->segments++) {
        bool found = find_segment(&walker, at, walk->source + walk->end);
        walk->offset = walker.start - walk->source;
        if (!found) return true;
        Word level = -1;
        const Move *move = choose(&walker, walk->state, &level);
        if (!move || (move->flags & READS_VALUES && !split_segment(&walker)) || !offer(taker, move, &walker.segment)) return false;
        if (level >= 0 && move->loop) walk->hl_ids[level] = walker.hl_ids[level] = hl_id(element_of(&walker.segment, 1));
        walk->state = move->state;
    }
}

EXPORT void x12_walk(Walk *walk) {
    walk->segments = walk->items = walk->written = walk->note_count = walk->wanted_state = walk->wanted_id = 0;
    if (walk->offset < 0 || walk->offset > walk->end || walk->out_size < 0) return;
    Walker walker;
    prepare(&walker, walk);
    const uint8_t *at = walk->source + walk->offset, *end = walk->source + walk->end;
    Word state = walk->state, outer = 0; /* the depth of the loop's parent */
    for (Word segments = 0, items = 0;; segments++) {
        bool found = find_segment(&walker, at, end);
        if ((at = walker.start) == end && segments && walk->end_closes) commit(&walker, outer, state, segments, items);
        if (!found) return;

        Word hl_level = -1;
        const Move *move = choose(&walker, state, &hl_level);
        if (!move || move->depth < 0 || move->depth >= MAX_DEPTH) return;
        if (!segments) walker.depth = outer = move->depth;
        bool begins_iteration = move->depth <= outer;
        if (begins_iteration && segments && !commit(&walker, outer, state, segments, items)) return;
        if (begins_iteration && (move->loop != walk->loop || move->depth != outer)) return;

        if ((items += !!(move->flags & OPENS_ITEM)) > walk->most_items) return;
        if (!take(&walker, move, segments, hl_level, begins_iteration)) return;
        state = move->state;
        at = walker.stop + 1;
    }
}

/* Close the open area's last member. An area with none is left to Python. */
static Cursor end_area(Walker *walker) {
    const Member *last = walker->frames[0].member;
    return last ? put_mark(walker->walk, close_to(walker, walker->to, 0), last->after) : NULL;
}

static bool begin_area(Walker *walker, const Move *move) {
    const Text *text = RECORD(Text, walker->walk, move->area);
    Cursor to = move->flags & BEGINS ? walker->to : end_area(walker);
    walker->frames[walker->depth = 0] = (Frame){NULL, -1, 0, false};
    if (to && text) to = put_key(walker->walk, to, text->key, text->key_length, 0);
    return (walker->to = to);
}

/* One transaction, which may enter its fragment loop only once. Its JSON ends with a line break. */
static bool walk_transaction(Walker *walker, Row *row) {
    const Walk *walk = walker->walk;
    const uint8_t *at = walk->source + walk->offset;
    bool inside = false;
    *row = (Row){0};
    for (Word state = walk->state; !row->end; row->segments++, at = walker->stop + 1) {
        Word hl_level = -1;
        const Move *move = find_segment(walker, at, walk->source + walk->end) ? choose(walker, state, &hl_level) : NULL;
        if (!move || move->depth < 0 || !row->segments != !!(move->flags & BEGINS)) return false;
        Word start = walker->start - walk->source, stop = walker->stop - walk->source;
        if (!row->segments) row->start = start, row->header_end = stop;
        if (inside != !!(move->flags & IN_FRAGMENT)) {
            if (row->tail) return false;
            *((inside = !inside) ? &row->body : &row->tail) = start;
        }
        row->heading_segments += !row->body, row->body_segments += inside;
        if ((row->items += !!(move->flags & OPENS_ITEM)) > walk->most_items) return false;
        if (move->flags & HAS_TOTAL) row->total = row->total ? -1 : start;
        if (move->flags & ENDS) row->trailer = start, row->end = stop + 1;
        if (walk->out && (move->area || !row->segments) && !begin_area(walker, move)) return false;
        if (!take(walker, move, row->segments, hl_level, false)) return false;
        state = move->state;
    }
    return !inside && (!walk->out || (walker->to = put_byte(walk, end_area(walker), '\n')));
}

EXPORT void x12_walk_transactions(Walk *walk) {
    walk->row_count = walk->written = walk->note_count = walk->wanted_state = walk->wanted_id = 0;
    if (walk->offset < 0 || walk->offset > walk->end || walk->out_size < 0) return;
    Walker walker;
    prepare(&walker, walk);
    while (walk->row_count < walk->most_rows && walk_transaction(&walker, &walk->rows[walk->row_count])) {
        walk->offset = walk->rows[walk->row_count++].end, walk->note_count = walker.segment.notes;
        walk->written = walk->out ? walker.to - walk->out : 0;
    }
}
