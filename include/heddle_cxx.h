/* What heddlec++ puts before a file with directives, after heddle_abi.h. Not for programs to use.
 * It is C++11, and is not preprocessed. */
#ifndef HEDDLE_CXX_H
#define HEDDLE_CXX_H

/* Marks carry the directives through Clang. On the host those of loops do nothing more. */
extern "C" {
void heddle_mark_region(int site, const HeddleDirective *directive, void *closure, void (*run)(),
                        const long *values) noexcept;
constexpr int heddle_mark_nest(int, long) noexcept {
    return 0;
}
constexpr int heddle_mark_loop(int, int, int) noexcept {
    return 0;
}
inline bool heddle_mark_device() noexcept {
    return false;
}
inline void heddle_host_data_end(const HeddleDirective *directive) {
    if (!heddle_mark_device())
        heddle_data_end(directive);
}
}

template <class T> T heddle_mark_atomic_begin(const volatile T *place) noexcept {
    static_assert(__is_scalar(T), "'atomic' needs an integer, a real or a pointer");
    heddle_atomic_turn(1);
    return *place;
}

template <class T>
void heddle_mark_atomic_end(const volatile T *place, T value, bool writes) noexcept {
    if (writes)
        *const_cast<T *>(place) = value;
    heddle_atomic_turn(-1);
}

namespace heddle_cxx {

struct return_cannot_leave_a_compute_construct {
    explicit return_cannot_leave_a_compute_construct(void *, void *) {}
};

template <long number> struct Constant { static const int value = number; };

template <class Body> void run(Body *body) {
    (*body)();
}

/* These take a variable's address. An array of variable length fits no template. */
template <class T, bool = __is_class(T), int = sizeof(T)>
constexpr unsigned long struct_bytes(T *const volatile *) {
    return __is_class(T) ? sizeof(T) : 0;
}
constexpr unsigned long struct_bytes(const volatile void *) {
    return 0;
}

/* `declare target` names functions too. */
template <class T> constexpr unsigned long object_bytes(T *) {
    return sizeof(T);
}
template <class R, class... A> constexpr unsigned long object_bytes(R (*)(A...)) {
    return 0;
}

/* Its parts are not reduced one by one. */
template <class T>
constexpr auto is_complex(const T *number, int) -> decltype(number->imag(), true) {
    return true;
}
constexpr bool is_complex(const volatile void *, long) {
    return false;
}
template <template <class, unsigned long> class Array, class T, unsigned long count>
constexpr bool is_complex(const Array<T, count> *, int) {
    return sizeof(Array<T, count>) == count * sizeof(T) && is_complex((T *)0, 0);
}
template <class T> struct Reduced { static const bool complex = is_complex((T *)0, 0); };

template <class T, class U> T either(bool is_first, U first, T second) {
    T chosen = first;
    return is_first ? +chosen : +second;
}

/* Makes `copy` the private section. A pointer gets `room` for it. */
template <bool copies, class T>
void section(T *&copy, char *room, long first, long bytes, const void *original) {
    copy = (T *)room - first;
    if (copies)
        __builtin_memcpy(room, (const T *)original + first, bytes);
}
template <bool copies, class T, unsigned long N>
void section(T (&copy)[N], char *, long, long, const void *original) {
    if (copies)
        __builtin_memcpy((void *)copy, original, sizeof copy);
}

} // namespace heddle_cxx

template <class T>
constexpr int heddle_mark_reduction(int, int, const volatile void *, long,
                                    bool = heddle_cxx::Reduced<T>::complex, T * = 0) noexcept {
    return 0;
}

#endif
