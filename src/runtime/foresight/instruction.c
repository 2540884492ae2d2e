/* The encodings are those of volume 2, appendix A, of Intel's manual. */
#include "runtime/foresight/instruction.h"

#include <stdbool.h>
#include <string.h>

/* What follows each opcode:
 *     .  nothing        b  a byte             z  2 or 4 bytes       v  2, 4 or 8 bytes
 *     m  ModRM          B  ModRM and a byte   Z  ModRM and 2 or 4   x  it is opaque
 * The others are prefixes (p), escapes (e, V), strings (s) and transfers (j, g, c, r). */
static const char one_byte[] = "mmmmbzxxmmmmbzxe"
                               "mmmmbzxxmmmmbzxx"
                               "mmmmbzpxmmmmbzpx"
                               "mmmmbzpxmmmmbzpx"
                               "pppppppppppppppp"
                               "................"
                               "xxVmppppzZbBxxxx"
                               "jjjjjjjjjjjjjjjj"
                               "BZxBmmmmmmmmxmxx"
                               "..........x.xx.."
                               "xxxxssxxbzssxxxx"
                               "bbbbbbbbvvvvvvvv"
                               "BBxrVVBZx.xxxxxx"
                               "mmmmxxxxmmmmmmmm"
                               "xxxxxxxxcgxgxxxx"
                               "xxppx.mm..xx..mm";
static const char after_0f[] = "xxxxxxxxxxxxxmxx"
                               "mmmmmmmmmmmmmmmm"
                               "xxxxxxxxmmmmmmmm"
                               "xxxxxxxxexexxxxx"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "BBBBmmm.xxxxmmmm"
                               "jjjjjjjjjjjjjjjj"
                               "mmmmmmmmmmmmmmmm"
                               "xxxmBmxxxxxmBmxm"
                               "xxxmxxmmmxBmmmmm"
                               "xxBmBBBx........"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmx";

enum { REX_B = 1, REX_R = 4, REX_W = 8, RSP = 4, RBP = 5 };

typedef struct {
    const uint8_t *at;
    unsigned rex;
    bool is_narrow, repeats;
    int opcode; /* -1 unless it has one byte */
    int reg, rm;
    bool has_memory, is_relative;
    int64_t displacement;
} Decoding;

static int64_t take_signed(Decoding *state, int bytes) {
    uint64_t value = 0, sign = bytes ? UINT64_C(1) << (8 * bytes - 1) : 0;
    memcpy(&value, state->at, (size_t)bytes);
    state->at += bytes;
    return (int64_t)((value ^ sign) - sign);
}

/* Of VEX and EVEX. */
static char take_vector_opcode(Decoding *state, int escape) {
    int map = escape == 0xC5 ? 1 : *state->at & (escape == 0xC4 ? 31 : 7);
    state->at += escape == 0xC5 ? 1 : escape == 0xC4 ? 2 : 3;
    int opcode = *state->at++;
    if (map == 1 && strchr("B.", after_0f[opcode]))
        return after_0f[opcode];
    return "xmmBx"[map < 4 ? map : 4];
}

/* Gives its letter. */
static char take_opcode(Decoding *state) {
    for (int prefixes = 0; prefixes < 8 && one_byte[*state->at] == 'p'; prefixes++) {
        int prefix = *state->at++;
        state->rex = prefix >> 4 == 4 ? (unsigned)prefix : 0;
        state->is_narrow |= prefix == 0x66;
        state->repeats |= prefix >= 0xF2;
    }
    int first = *state->at++;
    if (one_byte[first] == 'V')
        return take_vector_opcode(state, first);
    if (one_byte[first] != 'e')
        return one_byte[state->opcode = first];
    int second = *state->at++;
    state->at += after_0f[second] == 'e';
    if (after_0f[second] == 'e')
        return "mB"[second == 0x3A];
    return after_0f[second];
}

static void take_modrm(Decoding *state) {
    int modrm = *state->at++, mode = modrm >> 6, base = modrm & 7;
    state->reg = modrm >> 3 & 7;
    state->rm = base;
    state->has_memory = mode != 3;
    state->is_relative = mode == 0 && base == RBP;
    if (state->has_memory && base == RSP)
        base = *state->at++ & 7;
    state->displacement = take_signed(state, mode == 1                             ? 1
                                             : mode == 2 || (!mode && base == RBP) ? 4
                                                                                   : 0);
}

static int immediate_bytes(const Decoding *state, char form) {
    int full = state->is_narrow && !(state->rex & REX_W) ? 2 : 4, opcode = state->opcode;
    if ((opcode == 0xF6 || opcode == 0xF7) && state->reg < 2) /* test */
        return opcode == 0xF6 ? 1 : full;
    if (strchr("jgc", form))
        return opcode == 0xEB || (form == 'j' && opcode >= 0) ? 1 : 4;
    if (form == 'v' && state->rex & REX_W)
        return 8;
    return strchr("bB", form) ? 1 : strchr("zZv", form) ? full : 0;
}

static InstructionKind kind_of(const Decoding *state, char form, int reg, int rm) {
    int opcode = state->opcode;
    bool is_exchange = (opcode == 0x86 || opcode == 0x87) && state->has_memory;
    bool is_transaction = (opcode == 0xC6 || opcode == 0xC7) && state->reg;
    bool leaves_stack =
        (opcode == 0x89 && rm == RSP && reg != RBP) || (opcode == 0x8B && reg == RSP && rm != RBP);
    int transfer = opcode == 0xFF ? state->reg : 0;
    if (strchr("xp", form) || is_exchange || is_transaction || leaves_stack || transfer == 3 ||
        transfer == 5)
        return OPAQUE_INSTRUCTION;
    return form == 'c' || transfer == 2    ? CALL_INSTRUCTION
           : form == 'g' || transfer == 4  ? JUMP_INSTRUCTION
           : form == 'j'                   ? BRANCH_INSTRUCTION
           : form == 'r'                   ? RETURN_INSTRUCTION
           : form == 's' && state->repeats ? REPEATED_INSTRUCTION
                                           : PLAIN_INSTRUCTION;
}

MachineInstruction instruction_decode(const uint8_t *code) {
    Decoding state = {code, .opcode = -1};
    char form = take_opcode(&state);
    bool has_modrm = strchr("mBZ", form);
    if (has_modrm)
        take_modrm(&state);
    int64_t immediate = take_signed(&state, immediate_bytes(&state, form));
    int opcode = state.opcode, high = state.rex & REX_B ? 8 : 0;
    int reg = state.reg + (state.rex & REX_R ? 8 : 0), rm = state.has_memory ? -1 : state.rm + high;
    MachineInstruction found = {kind_of(&state, form, reg, rm), (int)(state.at - code),
                                .constant = -1};
    if (strchr("jgc", form))
        found.target = state.at + immediate;
    else if (state.is_relative)
        found.slot = state.at + state.displacement;
    if (form == 'v' || (opcode >= 0x58 && opcode <= 0x5F))
        found.registers = 1U << ((opcode & 7) + high);
    else if (has_modrm && opcode >= 0)
        found.registers =
            (opcode == 0x89 || opcode == 0xC7 ? 0 : 1U << reg) | (rm < 0 ? 0 : 1U << rm);
    if ((form == 'v' || opcode == 0xC7) && !state.is_narrow && immediate >= 0)
        found.constant = immediate;
    return found;
}
