# The build for macOS, which is the first executable alone. See docs/macos.md.

set(sources)
foreach(layer base git policy state config proxy sandbox approval patch rpc cli)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS src/${layer}/*.c src/${layer}/*.cpp)
  list(FILTER found EXCLUDE REGEX "/src/${layer}/linux/")
  list(APPEND sources ${found})
endforeach()

add_library(stile_objects OBJECT ${sources})
target_compile_options(
  stile_objects PRIVATE "$<$<COMPILE_LANGUAGE:C>:-include;base/macos/gnu.h>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")

find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_path(EVENT_INCLUDE_DIR event2/event.h REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
target_include_directories(stile_objects SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR} ${EVENT_INCLUDE_DIR}
                           ${TOML_INCLUDE_DIR})

# Static, since Homebrew's folder is the user's, and a command could be given it as a root.
find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
find_library(EVENT_LIBRARY libevent.a REQUIRED)
add_executable(stile)
target_link_libraries(stile PRIVATE stile_objects ${JANSSON_LIBRARY} ${EVENT_LIBRARY})
install(TARGETS stile)
