/* Walks whole iterations of one repeating loop, and can write them as JSON. walker.py and tree.py are the definition.
 *
 * An iteration counts only once the segment after it is known to close it. At anything unusual the walk stops, and
 * what it reports is the end of the last iteration that counted.
 */
#include "x12.h"

#define MAX_FORKS 32

enum { PLAIN = 0, SEPARATOR = 1, LINE_BREAK = 2, CARE = 4 };

/* An open JSON object: its latest member, and which of that member's group it has had. */
typedef struct { const Member *member; uint64_t used; } Frame;

typedef struct {
    Walk *walk;
    uint8_t classes[256];
    const uint8_t *start, *stop; /* the segment's source, without its terminator */
    Segment segment;             /* `count` is 0 until it has been split */
    Word hl_ids[MAX_DEPTH];
    bool hl_ids_changed;
    Out out;
    Frame frames[MAX_DEPTH + 1];
    Word depth; /* of the innermost open object */
} Walker;

static bool is_padding(uint8_t byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t' || byte == 0 || byte == 0x1A);
}

/* Notes where the values end, and gives the classes of all the bytes. With no branch on a byte, this is quick. */
static uint8_t find_ends(const uint8_t *classes, const uint8_t *text, size_t length, uint16_t *ends, size_t *count) {
    size_t found = 0;
    uint8_t seen = 0;
    for (size_t i = 0; i < length; i++) {
        ends[found] = (uint16_t)i;
        found += classes[text[i]] & SEPARATOR;
        seen |= classes[text[i]];
    }
    ends[found] = (uint16_t)length;
    *count = found + 1;
    return seen;
}

static inline bool split_segment(Walker *walker) {
    Segment *segment = &walker->segment;
    const uint8_t *text = walker->start;
    size_t length = (size_t)(walker->stop - text), count;
    if (segment->count) return true;
    if (length > MAX_SEGMENT) return false;
    uint16_t ends[MAX_SEGMENT + 1];
    uint8_t seen = find_ends(walker->classes, text, length, ends, &count);
    if (seen & LINE_BREAK || walker->walk->source + walker->walk->end - walker->stop < SLACK) {
        length = 0;
        for (; text < walker->stop; text++)
            if (walker->classes[*text] != LINE_BREAK) segment->text[length++] = *text;
        text = segment->text;
        find_ends(walker->classes, text, length, ends, &count);
    }
    if (count > MAX_VALUES + 1) return false;
    for (size_t i = 0, start = 0; i < count; start = ends[i++] + 1u)
        segment->values[i] = (Value){text + start, ends[i] - start};
    segment->count = count;
    segment->needs_care = seen & CARE;
    return true;
}

/* The column of the segment's id, or 0. The scan seldom needs more of a segment than this. */
static Word column_of(Walker *walker) {
    Value id = {walker->start, 0};
    if (walker->stop - walker->start > 3) id.length = 3 - (id.at[2] == walker->walk->element);
    bool plain = id.length && !(walker->classes[id.at[1]] | walker->classes[id.at[id.length - 1]]);
    if (!plain || id.at[id.length] != walker->walk->element) {
        if (!split_segment(walker)) return 0;
        id = walker->segment.values[0];
    }
    if (id.length < 2 || id.length > 3) return 0;
    /* An id of two characters repeats its last as the third, and is told apart by its length. */
    unsigned first = id.at[0] - '0', second = id.at[1] - '0', last = id.at[id.length - 1] - '0';
    if (first >= ID_BASE || second >= ID_BASE || last >= ID_BASE || id.at[0] == walker->walk->element) return 0;
    return walker->walk->columns[(((id.length - 2) * ID_BASE + first) * ID_BASE + second) * ID_BASE + last];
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
    *level = parent ? levels->count - 1 : 0;
    while (*level && walker->hl_ids[*level - 1] != parent) --*level;
    return parent && !*level ? 0 : choices[*level];
}

static const Move *choose(Walker *walker, Word state, Word *hl_level) {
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
        index = *kind == FORK ? choose_by_code(walker, index) : choose_by_parent(walker, index, hl_level);
    }
    return NULL;
}

static inline bool close_to(Walker *walker, Word depth) {
    for (; walker->depth > depth; walker->depth--) {
        const Member *last = walker->frames[walker->depth].member;
        if ((last && last->repeats && !put_byte(&walker->out, ']')) || !put_byte(&walker->out, '}')) return false;
    }
    return true;
}

/* Write what comes before a member's value. False if its array has been closed: only Python can add to that. */
static inline bool begin_member(Walker *walker, Word index) {
    Frame *frame = &walker->frames[walker->depth];
    const Member *member = RECORD(Member, walker->walk, index), *last = frame->member;
    if (!member) return false;
    if (member == last) return member->repeats && put_byte(&walker->out, ',');
    if (!last || last->group != member->group) frame->used = 0;
    if (!member->bit || frame->used & (uint64_t)member->bit) return false;
    frame->used |= (uint64_t)member->bit;
    frame->member = member;
    if (last && ((last->repeats && !put_byte(&walker->out, ']')) || !put_byte(&walker->out, ','))) return false;
    return put_key(&walker->out, member->key, member->key_length);
}

static bool write_segment(Walker *walker, const Move *move, bool begins_iteration) {
    if (!split_segment(walker) || move->depth > walker->depth || !close_to(walker, move->depth)) return false;
    if (move->loop) {
        if (!begins_iteration && !begin_member(walker, move->loop)) return false;
        if (begins_iteration && walker->walk->segments && !put_byte(&walker->out, ',')) return false;
        if (walker->depth == MAX_DEPTH || !put_byte(&walker->out, '{')) return false;
        walker->frames[++walker->depth] = (Frame){NULL, 0};
    }
    if (move->member)
        return begin_member(walker, move->member) && x12_put_segment(&walker->out, move->form, &walker->segment);
    const Form *structure = RECORD(Form, walker->walk, move->form);
    return structure && !walker->segment.needs_care && (Word)walker->segment.count - 1 <= structure->count;
}

static bool commit(Walker *walker, Word depth, Word state, Word segments, Word items) {
    Walk *walk = walker->walk;
    if (walk->out && !close_to(walker, depth)) return false;
    walk->offset = walker->start - walk->source;
    walk->state = state, walk->segments = segments, walk->items = items;
    walk->written = walk->out ? walker->out.at - walk->out : 0;
    if (walker->hl_ids_changed) memcpy(walk->hl_ids, walker->hl_ids, sizeof walk->hl_ids);
    walker->hl_ids_changed = false;
    return true;
}

static void prepare(Walker *walker, Walk *walk) {
    walker->walk = walk;
    memset(walker->classes, CARE, sizeof walker->classes);
    memset(&walker->classes[' '], PLAIN, 0x80 - ' ');
    walker->classes['"'] = walker->classes['\\'] = CARE;
    walker->classes['\r'] = walker->classes['\n'] = LINE_BREAK;
    walker->classes[(uint8_t)walk->element] = SEPARATOR;
    memcpy(walker->hl_ids, walk->hl_ids, sizeof walker->hl_ids);
    walker->hl_ids_changed = false;
    walker->out = (Out){walk, walk->out, walk->out ? walk->out + walk->out_size : NULL};
}

EXPORT void x12_walk(Walk *walk) {
    walk->segments = walk->items = walk->written = walk->wanted_state = 0;
    if (walk->offset < 0 || walk->offset > walk->end || walk->out_size < 0) return;
    Walker walker;
    prepare(&walker, walk);
    const uint8_t *at = walk->source + walk->offset, *end = walk->source + walk->end;
    Word state = walk->state, outer = 0; /* the depth of the loop's parent */
    for (Word segments = 0, items = 0;; segments++) {
        while (at < end && (is_padding(*at) || *at == walk->terminator)) at++;
        walker.start = at;
        if (at == end && segments && walk->end_closes) commit(&walker, outer, state, segments, items);
        if (!(walker.stop = memchr(at, (int)walk->terminator, (size_t)(end - at)))) return;
        walker.segment.count = 0;

        Word hl_level = -1;
        const Move *move = choose(&walker, state, &hl_level);
        if (!move || move->depth < 0 || move->depth >= MAX_DEPTH) return;
        if (!segments) walker.depth = outer = move->depth;
        bool begins_iteration = move->depth <= outer;
        if (begins_iteration && segments && !commit(&walker, outer, state, segments, items)) return;
        if (begins_iteration && (move->loop != walk->loop || move->depth != outer)) return;

        if ((items += !!(move->flags & OPENS_ITEM)) > walk->most_items) return;
        /* The caller has dealt with the first move's warnings. */
        if (walk->out && ((segments && move->flags & WARNS) || !write_segment(&walker, move, begins_iteration))) return;
        if (hl_level >= 0 && move->loop) {
            walker.hl_ids[hl_level] = hl_id(element_of(&walker.segment, 1));
            walker.hl_ids_changed = true;
        }
        state = move->state;
        at = walker.stop + 1;
    }
}
