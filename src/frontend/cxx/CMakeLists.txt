find_path(LLVM_INCLUDE_DIR llvm-c/Core.h HINTS ${LLVM_ROOT}/include REQUIRED)
find_library(LLVM_LIBRARY LLVM HINTS ${LLVM_ROOT}/lib REQUIRED)
heddle_layer(cxx reading ${LLVM_LIBRARY})
target_include_directories(cxx SYSTEM PRIVATE ${LLVM_INCLUDE_DIR})
