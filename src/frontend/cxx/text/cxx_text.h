/* Rewriting preprocessed C++. It knows tokens and statements, but no names or types: what depends
 * on a type is written so that Clang decides it. */
#ifndef HEDDLE_CXX_TEXT_H
#define HEDDLE_CXX_TEXT_H

#include "frontend/cxx/cxx.h"

typedef struct {
    const char *start, *end;
} CxxSpan;

/* ---- cxx_tokens.c: `at` is a token's start, and what they give is the next one's ---- */

const char *cxx_skip_blank(const char *at); /* pragmas and line markers too */
const char *cxx_token_end(const char *at);
bool cxx_is(const char *at, const char *token);

/* Just past the token, or all that it brackets. */
const char *cxx_group_end(const char *at);
const char *cxx_next(const char *at);
const char *cxx_statement_end(const char *at);

/* The first such token outside brackets; or NULL. */
const char *cxx_find(CxxSpan span, const char *token);
bool cxx_mentions(CxxSpan span, const char *name);
bool cxx_has_phrase(CxxSpan span, const char *phrase); /* but not after `.`, `->` or `::` */

/* The span, with `replacement` wherever it has the tokens of `phrase`. */
const char *cxx_replace(Arena *arena, CxxSpan span, const char *phrase, const char *replacement);

/* Zero unless the expression is a literal number. */
int cxx_literal_count(const char *text);

/* ---- cxx_clauses.c: these write at the directive of `glue` ---- */

/* First of all, for a construct whose `in_force` is known. */
void cxx_copy_reduced_sections(Arena *arena, const CxxSite *site);

/* Before glue_open: says how host code finds each variable of a data clause. */
void cxx_describe_items(Glue *glue, Directive *directive);

/* Before a construct's lambda. Makes what the construct reduces or has firstprivate a local name,
 * so that the lambda captures it. Gives the text for its mark's `values`. */
const char *cxx_prepare_captures(Glue *glue, CxxSpan statement);

/* Declares private copies under the same names, except for those in `steps`. */
void cxx_declare_privates(Glue *glue, ClauseKind kind, const char *steps);
/* The same for `firstprivate` on a loop. */
void cxx_declare_loop_copies(Glue *glue, const char *steps);
void cxx_mark_reductions(Glue *glue, int site);

/* After glue_open. Gives `statement` as it must then be. */
const char *cxx_use_device(Glue *glue, const char *statement);

/* ---- cxx_aliases.c ---- */

typedef struct {
    const char *phrase, *name;
} CxxAlias;
typedef VECTOR(CxxAlias) CxxAliases;

/* Before a construct or a loop, whose private items it renames. */
CxxAliases cxx_declare_aliases(Glue *glue, Directive *directive, CxxSpan statement);
/* Gives all that was written for it, as it must then be. */
const char *cxx_use_aliases(Arena *arena, const CxxAliases *aliases, const char *text);

/* Whether the statement has `this->x` for `x`, or `x` for `this->x` or `space::x`. */
bool cxx_has_other_spelling(Arena *arena, CxxSpan statement, const char *base);

/* ---- cxx_declare_target.c ---- */

/* Notes its routines. The end of a block gets a clause with the block's variables. */
void cxx_declare_target(CxxFront *front, Directive *directive);

/* ---- cxx_atomic.c ---- */

/* The statement between two marks; NULL if it has no form that the directive allows. */
const char *cxx_atomic_text(Arena *arena, const Directive *directive, CxxSpan statement);

#endif
