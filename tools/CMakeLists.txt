# Programs that run during the build. A cross build makes them as a project of their own, with the
# building machine's compiler.
cmake_minimum_required(VERSION 3.22)
project(stile_tools LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

add_executable(make_filters make_filters.c)
target_include_directories(make_filters PRIVATE ../src)
target_compile_definitions(make_filters PRIVATE _GNU_SOURCE)
target_link_libraries(make_filters PRIVATE PkgConfig::SECCOMP)
