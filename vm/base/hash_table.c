// The hash of text, and the probing behind Dict. Keys other than words and strings are compared in
// dicts.jl.
//
// The table is a row of groups, and each group has eight slots. A slot holds an entry's number, and
// a byte of that entry's hash, its tag. A search compares the eight tags at once, so it seldom has
// to guess which way a branch goes. It tries the next group only if this one has ever been full.
//
// Racing tasks may leave the table in any state, so every search ends after one round of it.
#include "vm/base/base.h"

#include <string.h>

static const uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15;
static const uint64_t LOW_BITS = 0x0101010101010101, HIGH_BITS = LOW_BITS << 7; // Of each byte.

static uint64_t fold_product(uint64_t x)
{
    __uint128_t product = (__uint128_t)x * GOLDEN_RATIO;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Texts are read eight bytes at a time, and the first and the last eight may overlap. Those two are
// all of most keys, whose length then decides no branch. A string's length lies before its bytes,
// so a load from a shorter text stays inside the object, and `own_bytes` masks what it reads there.
static inline uint64_t word_before(VmText text, size_t end)
{
    uint64_t word;
    memcpy(&word, text.bytes + MIN(end, text.length) - sizeof word, sizeof word);
    return word;
}

static inline uint64_t own_bytes(VmText text)
{
    size_t half_the_bits = 4 * MIN(text.length, 8); // A shift by all 64 is undefined.
    return ~(UINT64_MAX >> half_the_bits >> half_the_bits);
}

static inline uint64_t hash_of(VmText text, uint64_t seed)
{
    uint64_t hash = (seed + text.length) * GOLDEN_RATIO;
    hash = fold_product(hash ^ (word_before(text, 8) & own_bytes(text)));
    for (size_t end = 16; end < text.length; end += 8)
        hash = fold_product(hash ^ word_before(text, end));
    return fold_product(hash ^ (word_before(text, SIZE_MAX) & own_bytes(text)));
}

// (text, seed)
VM_QUICK(text_hash)
{
    return hash_of(VM_GIVEN_SPAN(0), VM_GIVEN(3).u);
}

static inline bool is_same_text(VmText a, VmText b)
{
    if (a.length != b.length || a.bytes == b.bytes)
        return a.length == b.length;
    uint64_t differences = (word_before(a, 8) ^ word_before(b, 8)) |
                           (word_before(a, SIZE_MAX) ^ word_before(b, SIZE_MAX));
    for (size_t end = 16; end < a.length; end += 8)
        differences |= word_before(a, end) ^ word_before(b, end);
    return !(differences & own_bytes(b));
}

VM_QUICK(text_equals)
{
    VmText a = VM_GIVEN_SPAN(0), b = VM_GIVEN_SPAN(3);
    return a.length > 32 ? a.length == b.length && !vm_compare_text(a, b) : is_same_text(a, b);
}

// A slot in use has a tag with its high bit set.
enum { NEVER_USED, DELETED, IN_USE = 0x80, GROUP_SLOTS = 8 };

typedef struct Group {
    uint64_t tags;
    uint32_t numbers[GROUP_SLOTS];
} Group;

typedef struct Dict {
    VmVector *entries;
    int64_t room, deleted, floor;
    bool changing;
    Group only_group; // The whole table, while `groups` is NULL.
    _Atomic(VmVector *) groups;
} Dict;

// An entry's first word is its hash, and its key follows.
static inline const uint64_t *words_of(const VmVector *vector, VmElements entries, size_t number)
{
    return (const uint64_t *)((const char *)entries.data + (number - 1) * vm_element_size(vector));
}

static inline VmElements table_of(Dict *dict)
{
    const VmVector *groups = dict->groups;
    return groups ? vm_elements(groups) : (VmElements){&dict->only_group, 1};
}

typedef struct Probe {
    VmElements table;
    size_t at, left;
    uint64_t tag;
} Probe;

// Users' hashes are often poor, such as a sum of two fields, so the bits are spread once more.
static inline Probe start_probe(VmElements table, uint64_t hash)
{
    uint64_t spread = (hash | 1) * GOLDEN_RATIO;
    return (Probe){table, (spread >> 32) * table.count >> 32, table.count,
                   (uint8_t)(spread >> 25) | IN_USE};
}

// Moves on to the next group, and returns whether it is one that this probe has not seen.
static inline bool advance(Probe *probe)
{
    probe->at = probe->at + 1 < probe->table.count ? probe->at + 1 : 0;
    return --probe->left > 0;
}

// The position of the first byte whose high bit is set.
static inline int first_slot(uint64_t high_bits)
{
    return __builtin_ctzll(high_bits) / 8;
}

static inline void set_tag(Group *group, int slot, uint64_t tag)
{
    group->tags = (group->tags & ~(UINT64_C(0xff) << 8 * slot)) | tag << 8 * slot;
}

typedef struct Key {
    enum { KEY_OTHER, KEY_WORD, KEY_STRING, KEY_SUBSTRING, KEY_DELETED } kind;
    uint64_t hash, word;
    VmText text;
} Key;

// The caller compares other keys. A race may have cleared the entry.
static inline bool has_key(const uint64_t *entry, Key key)
{
    if (key.kind == KEY_DELETED)
        return entry[0] == 0;
    if (key.kind == KEY_OTHER)
        return entry[0] == (key.hash | 1);
    VmSlot first = {.u = __atomic_load_n(&entry[1], __ATOMIC_ACQUIRE)};
    if (key.kind == KEY_WORD || !first.p)
        return key.kind == KEY_WORD && first.u == key.word;
    const VmString *string = first.p;
    return is_same_text(key.kind == KEY_STRING
                            ? (VmText){string->bytes, (size_t)string->length}
                            : vm_span((VmSlot[]){first, {.u = entry[2]}, {.u = entry[3]}}),
                        key.text);
}

// Gives the number of an entry that has the key, or 0. If `after` is not 0, the search goes on from
// the slot of that entry. An entry that is found to be deleted loses its slot.
static inline __attribute__((always_inline)) uint64_t find_entry(Dict *dict, Key key, size_t after)
{
    VmElements entries = vm_elements(dict->entries);
    bool is_text = key.kind == KEY_STRING || key.kind == KEY_SUBSTRING;
    Probe probe = start_probe(table_of(dict), is_text ? hash_of(key.text, key.hash) : key.hash);
    Group *group;
    do {
        group = (Group *)probe.table.data + probe.at;
        // A byte that equals the tag becomes 0, and subtracting 1 then sets its high bit.
        uint64_t differences = group->tags ^ probe.tag * LOW_BITS;
        for (uint64_t alike = (differences - LOW_BITS) & ~differences & HIGH_BITS; alike;
             alike &= alike - 1) {
            size_t number = group->numbers[first_slot(alike)];
            if (after) {
                after = number == after ? 0 : after;
            } else if (number - 1 < entries.count &&
                       has_key(words_of(dict->entries, entries, number), key)) {
                if (key.kind == KEY_DELETED)
                    set_tag(group, first_slot(alike), DELETED);
                return number;
            }
        }
    } while (group->tags >> 8 * (GROUP_SLOTS - 1) != NEVER_USED && advance(&probe));
    return 0;
}

// Each takes the Dict and the hash, and then the entry to start after, or else the key. A text is
// hashed here, and comes with the seed in place of the hash.
#define FINDER(name, after, ...)                                                            \
    VM_QUICK(name)                                                                          \
    {                                                                                       \
        return find_entry(VM_GIVEN(0).p, (Key){__VA_ARGS__, .hash = VM_GIVEN(1).u}, after); \
    }
FINDER(find_other, VM_GIVEN(2).u, KEY_OTHER)
FINDER(find_word, 0, KEY_WORD, .word = VM_GIVEN(2).u)
FINDER(find_string, 0, KEY_STRING, .text = VM_GIVEN_SPAN(2))
FINDER(find_substring, 0, KEY_SUBSTRING, .text = VM_GIVEN_SPAN(2))
FINDER(table_unlink, 0, KEY_DELETED)

// Gives the entry a slot. Only a race can leave none free.
static inline void link_entry(VmElements table, uint64_t hash, size_t number)
{
    Probe probe = start_probe(table, hash);
    Group *groups = table.data;
    uint64_t unused;
    while (!(unused = ~groups[probe.at].tags & HIGH_BITS))
        if (!advance(&probe))
            return;
    groups[probe.at].numbers[first_slot(unused)] = (uint32_t)number;
    set_tag(&groups[probe.at], first_slot(unused), probe.tag);
}

// (Dict, hash, entry)
VM_QUICK(table_link)
{
    link_entry(table_of(VM_GIVEN(0).p), VM_GIVEN(1).u, VM_GIVEN(2).u);
    return 0;
}

VM_QUICK(table_link_all)
{
    Dict *dict = VM_GIVEN(0).p;
    VmElements entries = vm_elements(dict->entries), table = table_of(dict);
    memset(table.data, NEVER_USED, table.count * sizeof(Group));
    for (size_t number = 1; number <= entries.count; number++)
        link_entry(table, *words_of(dict->entries, entries, number), number);
    return 0;
}

const VmNative vm_hash_table_natives[] = {
    {"text_hash", .quick = text_hash},           {"text_equals", .quick = text_equals},
    {"table_find", .quick = find_other},         {"table_find_word", .quick = find_word},
    {"table_find_string", .quick = find_string}, {"table_find_substring", .quick = find_substring},
    {"table_link", .quick = table_link},         {"table_link_all", .quick = table_link_all},
    {"table_unlink", .quick = table_unlink},     {NULL, NULL},
};
