int bias = 7;
static const int primes[4] = {2, 3, 5, 7};
int weigh(int x) {
    return x * primes[x & 3] + bias;
}
__attribute__((__weak__, __visibility__("default"))) extern __typeof__(weigh) heddle_routine_weigh __attribute__((__alias__("weigh")));
static const struct { void *address; unsigned long bytes; } heddle_offered_globals[] = {
    {(void *)&primes, 16UL},
    {(void *)&bias, 4UL},
    {0, 0}};
static const char *const heddle_offered_names[] = {"weigh", 0};
static const char heddle_offered_ir[] =
    "heddle-ir 2\n"
    "module \"library.c\"\n"
    "global $0 \"primes\" constant shape \"16[4]\"\n"
    "global $1 \"bias\" shape \"4\"\n"
    "function \"weigh\" i32 defined exported @5:1\n"
    "body &0\n"
    " scalar %0 i32 \"x\"\n"
    " parameter %0\n"
    " return (add.i32 (mul.i32 %0 (load.i32 (offset.ptr $0 (mul.i64 (cast.i64 (and.i32 %0 i32:3)) i64:4)))) (load.i32 $1)) @6:5\n"
    "end\n"
    "end\n"
;
static void *heddle_offered;
__attribute__((__weak__, __visibility__("default")))
void *heddle_offer(const char *, const char *const *, const void *);
__attribute__((__weak__, __visibility__("default"))) void heddle_withdraw(void *);
__attribute__((__constructor__(101))) static void heddle_make_offer(void) {
    if (heddle_offer)
        heddle_offered =
            heddle_offer(heddle_offered_ir, heddle_offered_names, heddle_offered_globals);
}
__attribute__((__destructor__(101))) static void heddle_end_offer(void) {
    if (heddle_offered)
        heddle_withdraw(heddle_offered);
}
