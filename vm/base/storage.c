// The few things that the library does to an object's storage behind the back of its type.
//
// Whatever may hold a reference is written a word at a time, so a racing reader sees whole ones.
#include "vm/base/base.h"

#include <string.h>

// The words of element `index`, or NULL if there is no such element or it can hold no reference.
static void **words_of(const VmVector *vector, int64_t index)
{
    const VmType *type = vm_element_type(vector);
    VmElements elements = vm_elements(vector);
    if ((uint64_t)index - 1 >= elements.count || (type->is_inline && !type->layout.reference_count))
        return NULL;
    return (void **)((char *)elements.data + (size_t)(index - 1) * vm_element_size(vector));
}

VM_QUICK(vector_is_assigned)
{
    const VmType *type = vm_element_type(VM_GIVEN(0).p);
    void **words = words_of(VM_GIVEN(0).p, VM_GIVEN(1).i);
    return !words ||
           __atomic_load_n(&words[type->is_inline ? type->layout.references[0] / sizeof *words : 0],
                           __ATOMIC_RELAXED);
}

// Lets go of whatever one element refers to.
VM_QUICK(vector_unset)
{
    void **words = words_of(VM_GIVEN(0).p, VM_GIVEN(1).i);
    for (size_t i = 0; words && i < vm_element_size(VM_GIVEN(0).p) / sizeof *words; i++)
        __atomic_store_n(&words[i], NULL, __ATOMIC_RELAXED);
    return 0;
}

// (vector, value, count) -> the index of the first of `count` elements with the value's bits, or 0
VM_QUICK(vector_find)
{
    VmElements elements = vm_elements(VM_GIVEN(0).p);
    bool is_narrow = vm_element_size(VM_GIVEN(0).p) == sizeof(uint32_t);
    for (size_t i = 0; i < MIN(elements.count, VM_GIVEN(2).u); i++)
        if ((is_narrow ? ((uint32_t *)elements.data)[i] : ((uint64_t *)elements.data)[i]) ==
            VM_GIVEN(1).u)
            return i + 1;
    return 0;
}

// (vector, first, last), for elements of one word that is no reference.
VM_QUICK(vector_reverse)
{
    VmElements elements = vm_elements(VM_GIVEN(0).p);
    uint64_t *words = elements.data;
    for (size_t i = VM_GIVEN(1).u - 1, end = MIN(VM_GIVEN(2).u, elements.count); i + 1 < end;) {
        uint64_t word = words[i];
        words[i++] = words[--end];
        words[end] = word;
    }
    return 0;
}

static char *bytes_of(const VmVector *vector, size_t offset, size_t count)
{
    VmElements elements = vm_elements(vector);
    size_t size = elements.count * vm_element_size(vector);
    return offset <= size && count <= size - offset ? (char *)elements.data + offset : NULL;
}

// (to, offset, from, offset, count), for vectors of plain data.
static bool vector_copy_bytes(VmThread *thread, VmSlot *slots)
{
    char *to = bytes_of(slots[0].p, slots[1].u, slots[4].u);
    const char *from = bytes_of(slots[2].p, slots[3].u, slots[4].u);
    if (!to || !from)
        return vm_raise_bounds(thread, to ? slots[2].p : slots[0].p, slots[to ? 3 : 1].i);
    memmove(to, from, slots[4].u);
    return true;
}

// A new mutable struct with the same fields.
static bool clone_struct(VmThread *thread, VmSlot *slots)
{
    return vm_return(slots, vm_box(thread, vm_type_of(slots[0].p), slots[0].p));
}

// (object, index, value). Unlike setfield! it also fills a `const` field, for deepcopy.
static bool overwrite_field(VmThread *thread, VmSlot *slots)
{
    void *object = slots[0].p, *value = slots[2].p;
    const VmField *field = &vm_type_of(object)->fields[slots[1].i - 1];
    char *stored = (char *)object + field->offset;
    if (!field->type->is_inline)
        gc_store(&thread->gc, object, (void **)stored, value);
    else if (vm_copy_value(stored, value, field->type) && field->type->layout.reference_count)
        gc_wrote_range(&thread->gc, object, stored, field->type->size);
    return true;
}

const VmNative vm_storage_natives[] = {
    {"vector_is_assigned", .quick = vector_is_assigned},
    {"vector_find", .quick = vector_find},
    {"vector_reverse", .quick = vector_reverse},
    {"vector_unset", .quick = vector_unset},
    {"vector_copy_bytes", vector_copy_bytes},
    {"clone", clone_struct},
    {"overwrite_field", overwrite_field},
    {NULL, NULL},
};
