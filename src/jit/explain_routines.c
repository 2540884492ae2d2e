#include "jit/explain_routines.h"

#include "ir/spelling.h"
#include "ir/walk.h"

#include <string.h>

static const IrFunction *find_routine(const char *name, void *context) {
    const IrModules *modules = context;
    const IrFunction *declared = NULL;
    vector_each(module, modules)
        vector_each(function, &(*module)->functions) {
            if (strcmp((*function)->name, name) != 0)
                continue;
            if (!(*function)->is_defined)
                declared = declared ? declared : *function;
            else if ((*function)->is_exported)
                return *function;
        }
    return declared;
}

Linker linker_over(const IrModules *modules) {
    return (Linker){find_routine, (void *)modules, "callee"};
}

void remark_on_unseen_routines(const IrModules *modules, const IrRegion *region,
                               Diagnostics *remarks) {
    Arena *arena = remarks->arena;
    IrFunctions reached = {0};
    for (int k = -1; k < reached.count; k++)
        ir_each_statement(item, arena, k < 0 ? &region->body : &reached.items[k]->body) {
            const IrFunction *callee = (*item)->kind == IR_CALL ? (*item)->callee.function : NULL;
            if (callee && !callee->is_defined)
                callee = find_routine(callee->name, (void *)modules);
            for (int earlier = 0; callee && earlier < reached.count; earlier++)
                callee = reached.items[earlier] == callee ? NULL : callee;
            if (!callee)
                continue;
            vector_push(arena, &reached, callee);
            if (!callee->is_defined)
                diagnose(remarks, SEVERITY_REMARK, (*item)->at,
                         "'%s' is defined in another file and is left out here; a launch inlines "
                         "it and may plan otherwise, as 'heddle explain' does if given that file",
                         spell_symbol(arena, callee->name, (*item)->at.file));
        }
}
