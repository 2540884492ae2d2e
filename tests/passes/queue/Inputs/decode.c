/* Reads lines of hexadecimal bytes, and prints each instruction's kind, length, and distance. */
#include "runtime/foresight/instruction.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static const char *const kinds[] = {"opaque", "plain", "rep", "branch", "jmp", "call", "ret"};
    char line[128];
    while (fgets(line, sizeof line, stdin)) {
        uint8_t code[64] = {0};
        char *rest = line;
        for (int k = 0; k < 16; k++)
            code[k] = (uint8_t)strtol(rest, &rest, 16);
        MachineInstruction found = instruction_decode(code);
        const uint8_t *place = found.target ? found.target : found.slot;
        printf("%s %d %ld\n", kinds[found.kind], found.bytes, place ? (long)(place - code) : 0);
    }
    return 0;
}
