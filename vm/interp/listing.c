// Prints bytecode, for people who want to see what the specialiser made of their function.
#include "vm/interp/code.h"

#include <inttypes.h>

static VmOpcode opcode_of(const VmInstruction *instruction)
{
    const void *const *handlers = vm_handlers();
    int number = 0;
    while (handlers[number] != instruction->handler)
        number++;
    return vm_first_opcode(number);
}

static void print_site(FILE *out, const VmSite *site)
{
    const VmPlace *place = site->place;
    while (place && place->place.in_library && place->caller)
        place = place->caller;
    fprintf(out, "  ; line %d%s", place ? place->place.line : 0, site->root_count ? ", roots" : "");
    for (int i = 0; i < site->root_count; i++)
        fprintf(out, " %d", site->roots[i]);
}

void vm_print_code(FILE *out, const VmCode *code)
{
    const VmInstruction *start = code->start;
    for (int i = 0; i < vm_length_of_code(start); i++) {
        const VmInstruction *at = &start[i];
        VmOpcode opcode = opcode_of(at);
        fprintf(out, "%4d  %-24s", i, vm_opcode_name(opcode));
        if (opcode >= VM_JUMP && opcode <= VM_POLL_COUNT_UP)
            fprintf(out, " b=%d c=%d -> %td", at->b, at->n, at->target - start);
        else
            fprintf(out, " a=%d b=%d c=%d d=%d k=%#" PRIx64, at->a, at->b, at->c, at->d, at->k.u);
        if (at->site)
            print_site(out, at->site);
        fputc('\n', out);
    }
}
