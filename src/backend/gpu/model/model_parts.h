/* What the three files of the cost model share: its constants, and the steps of model_price. */
#ifndef HEDDLE_MODEL_PARTS_H
#define HEDDLE_MODEL_PARTS_H

#include "backend/gpu/model/model.h"
#include "schedule/profile/stream_geometry.h"

/* What all NVIDIA GPUs since Volta are taken to share. Unless noted, each is fitted to
 * bench/data/h100-sweep.csv, and rounded. */
static const double block_cycles = 700; /* to start a block, read its arguments, and retire it */
static const double instruction_cycles = 7;  /* that a warp waits on each of its own instructions */
static const double setup_instructions = 10; /* of each thread, to find its iterations */
static const double line_cycles = 1.3;       /* of L1, for each line that an instruction touches */
/* The share of that for irregular addresses, which spread over banks; from h100-apps.csv. */
static const double irregular_lines = 0.4;
/* Over the measured rate, which has no hits in L1 between blocks. */
static const double l2_speedup = 1.6;
static const double l2_request_bytes = 80; /* the least that a request costs */
/* Of each unwritten byte in a stored sector, in loaded bytes. */
static const double partial_store_cost = 4;
static const double shared_miss = 0.5; /* the share of loads common to many blocks that go to L2 */

static const double slow_copy_cycles = 700; /* for each copy in a partial tile */
static const double kernel_us = 1.0;        /* of an empty kernel */
static const double combine_cycles = 3.7;   /* between atomic updates of one address */
/* These are estimated from counts of instructions. */
static const double turns_cycles = 450; /* that a block waits at barriers for an update in turn */
static const double total_cycles = 800; /* to reduce a scalar in a block, then the blocks' totals */
/* To take a flattened loop's index from a number, if its trips are compiled in and if not. */
static const double constant_index_instructions = 6, open_index_instructions = 20;

enum { GATHER_SHARING = 4 }; /* lanes of a gather that are taken to fall in one line */

/* How a shape lies over the loops. */
typedef struct {
    const Profile *profile;
    const Shape *shape;
    int warp;      /* threads in one */
    double jammed; /* copies whose statements are interleaved */
    Box lanes;     /* of a warp, on the nest */
    /* As many registers cost no occupancy, so the back end tries to stay within them, and fills
     * what is left of them with a loop's loads. A block of one warp has twice the usual 32. */
    double free_registers, loop_words;
} ThreadMapping;

/* One thread's instructions and waits, which are also its warp's. */
typedef struct {
    double work[UNIT_COUNT];
    double l1_cycles, loads, loaded_bytes;
    double store_bytes; /* what its stores cost L2, in loaded bytes */
    double rounds;      /* times that it waits for loads */
    double sync_cycles;
    int registers, estimated_registers, spilled_words, access_bytes;
} WarpCost;

/* ---- warp.c ---- */

/* What `count` neighbouring iterations cover of the axes that the shape flattens, or of the first.
 */
Box spread_over_rows(const Profile *profile, const Shape *shape, double count);

ThreadMapping map_shape(const Model *model, const Shape *shape);

WarpCost warp_cost(const Model *model, const ThreadMapping *mapping);

/* ---- traffic.c ---- */

/* Blocks start in order, `together` iterations at a time. Past the evicting axis only those share
 * what they load. */
double memory_traffic(const Model *model, const Box *tile, double together);

/* What one block loads from L2, if L1 keeps whatever it uses twice. */
double block_l2_bytes(const Profile *profile, const Box *tile);

/* Updates of the address that gets the most. A warp combines those of its lanes. */
double most_atomics(const Profile *profile, int warp);

/* Unlike fmax and fmin these are inlined, which the search's speed depends on. */
static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

#endif
