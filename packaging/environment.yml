# All that builds and runs heddle, for a user without root. See docs/guide/install.md.
name: heddle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - make
  - cmake >=3.21
  - ninja
  - jansson
  - xxhash
  # The host compiler for C, and the C++ library.
  - gcc 14.*
  - gxx 14.*
  # Programs then also run on nodes whose C library is older than the login node's.
  - sysroot_linux-64 2.28.*
  - clangdev 22.*
  - llvmdev 22.*
  - flang 22.*
  - flang-rt_linux-64 22.*
  - libflang-rt 22.*
  # Version 12 suits the drivers of both CUDA 12 and 13.
  - cuda-nvrtc 12.*
