cmake_minimum_required(VERSION 3.22)
project(stile VERSION 0.1.0 LANGUAGES C CXX)

option(STILE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(STILE_TESTS "Build the unit tests and the helpers of the black-box tests" OFF)
option(STILE_FUZZ "Build the fuzz targets (needs clang and STILE_SANITIZE)" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(src)
add_compile_definitions(_GNU_SOURCE STILE_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wvla -Wimplicit-fallthrough
  "$<$<COMPILE_LANGUAGE:C>:-Wconversion;-Wstrict-prototypes;-Wmissing-prototypes>")
if(APPLE)
  include(cmake/macos.cmake)
  return()
endif()

add_compile_options(
  -fPIE -fstack-protector-strong -fstack-clash-protection -ffunction-sections -fdata-sections)
add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack,--gc-sections)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-fcf-protection)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_compile_options(-mbranch-protection=standard)
endif()

if(STILE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS)
endif()
if(STILE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# One library for each folder of src/, which may use only the layers that it names.
function(stile_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$|/src/${name}/macos/")
  add_library(stile_${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND stile_)
  target_link_libraries(stile_${name} PUBLIC ${ARGN})
endfunction()

stile_layer(base)
stile_layer(git base)
stile_layer(policy base)
stile_layer(state base)
stile_layer(config policy git state)
stile_layer(proxy policy)
stile_layer(sandbox policy proxy git state)
stile_layer(approval config sandbox)
stile_layer(patch base)
stile_layer(rpc base)
stile_layer(cli rpc approval patch config sandbox)
stile_layer(model config)
stile_layer(review model)
stile_layer(mcp rpc approval model)
stile_layer(agent mcp review cli model)
stile_layer(server agent)
stile_layer(console server agent)

# Makes imported::NAME. Unlike pkg-config, these searches follow a cross build's root path.
function(stile_import name header library)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(imported::${name} UNKNOWN IMPORTED)
  set_target_properties(imported::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

stile_import(jansson jansson.h libjansson.a)
target_link_libraries(stile_cli PUBLIC imported::jansson)
target_link_libraries(stile_rpc PUBLIC imported::jansson)

stile_import(curl curl/curl.h curl)
target_link_libraries(stile_model PUBLIC imported::jansson imported::curl)

stile_import(event event2/event.h libevent.a)
target_link_libraries(stile_proxy PUBLIC imported::event)

# toml++ is used as headers only, so that its options are the ones set in toml.cpp.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
target_include_directories(stile_config SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
set_source_files_properties(src/config/toml.cpp PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")

# The seccomp filters are compiled here, so that no run pays for it.
if(CMAKE_CROSSCOMPILING)
  include(ExternalProject)
  set(make_filters ${PROJECT_BINARY_DIR}/tools/make_filters)
  ExternalProject_Add(
    tools SOURCE_DIR ${PROJECT_SOURCE_DIR}/tools BINARY_DIR ${PROJECT_BINARY_DIR}/tools
    BUILD_ALWAYS ON BUILD_BYPRODUCTS ${make_filters} INSTALL_COMMAND "")
else()
  add_subdirectory(tools)
  set(make_filters make_filters)
endif()

function(stile_filters architecture source)
  add_custom_command(OUTPUT ${source} COMMAND ${make_filters} ${architecture} ${source}
                     DEPENDS ${make_filters})
endfunction()

stile_filters(${CMAKE_SYSTEM_PROCESSOR} filters.c)
target_sources(stile_sandbox PRIVATE filters.c)

add_executable(stile src/cli/main.c)
target_link_libraries(stile PRIVATE stile_cli)
if(NOT STILE_SANITIZE)
  # Loading shared libraries would be a large part of start-up.
  target_link_options(stile PRIVATE -static-pie)
  # libevent names these, on paths that the proxy never takes. They would link in glibc's NSS.
  foreach(name getaddrinfo getnameinfo getprotobynumber getservbyname)
    target_link_options(stile PRIVATE LINKER:--wrap=${name},--defsym=__wrap_${name}=abort)
  endforeach()
endif()

# The second executable has all that needs TLS or a line editor, so that stile loads neither.
add_executable(stile-agent src/console/main.c)
target_link_libraries(stile-agent PRIVATE stile_console)
set_target_properties(stile-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY libexec/stile)

include(cmake/library.cmake)

stile_import(edit histedit.h edit)
stile_import(crypto openssl/evp.h crypto)
target_link_libraries(stile_mcp PUBLIC stile_static imported::crypto imported::event)
target_link_libraries(stile_agent PUBLIC stile_static)
target_link_libraries(stile_console PUBLIC imported::edit)
install(TARGETS stile-agent DESTINATION libexec/stile)

include(cmake/package.cmake)

if(STILE_TESTS OR STILE_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
