# Cross-builds with Debian's g++-aarch64-linux-gnu: cmake --toolchain cmake/aarch64.cmake
#
# The arm64 libraries are found where multiarch installs them, or under CMAKE_FIND_ROOT_PATH if
# their packages are unpacked there, as scripts/test-aarch64 does.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
# What libcurl and libedit need in turn is not unpacked.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined)
