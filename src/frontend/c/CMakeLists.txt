find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${LLVM_ROOT}/include REQUIRED)
find_library(LIBCLANG_LIBRARY clang HINTS ${LLVM_ROOT}/lib REQUIRED)
heddle_layer(frontend reading ${LIBCLANG_LIBRARY} m pthread)
target_include_directories(frontend SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
