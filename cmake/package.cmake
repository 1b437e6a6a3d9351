# What is installed beside the programs and the library, and the Debian package.

# All that is installed, and none of the tests.
add_custom_target(product)
add_dependencies(product stile stile-agent stile_shared stile_static)

# stile_generate(FILE FOLDER COMMAND target ARGUMENT... [DEPENDS FILE]): installs the command's output.
function(stile_generate file folder)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "DEPENDS" "COMMAND")
  list(GET given_COMMAND 0 program)
  add_custom_command(OUTPUT generated/${file} COMMAND ${given_COMMAND} > generated/${file}
                     DEPENDS ${program} ${given_DEPENDS} VERBATIM)
  add_custom_target(generate_${file} ALL DEPENDS generated/${file})
  add_dependencies(product generate_${file})
  install(FILES ${PROJECT_BINARY_DIR}/generated/${file} DESTINATION ${folder})
endfunction()

# A cross build can't run the programs that write these.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(make_manual tools/make_manual.c)
  target_link_libraries(make_manual PRIVATE stile_cli)
  foreach(page stile.1 stile.toml.5)
    string(REGEX MATCH ".$" section ${page})
    configure_file(packaging/${page}.in generated/${page}.in)
    stile_generate(${page} ${CMAKE_INSTALL_MANDIR}/man${section}
                   COMMAND make_manual generated/${page}.in
                   DEPENDS ${PROJECT_BINARY_DIR}/generated/${page}.in)
  endforeach()
  set(data ${CMAKE_INSTALL_DATADIR})
  stile_generate(stile.bash ${data}/bash-completion/completions COMMAND stile completion bash)
  stile_generate(_stile ${data}/zsh/site-functions COMMAND stile completion zsh)
  stile_generate(stile.fish ${data}/fish/vendor_completions.d COMMAND stile completion fish)
endif()

install(FILES packaging/apparmor DESTINATION ${CMAKE_INSTALL_DATADIR}/stile/apparmor RENAME stile)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(STILE_MAINTAINER "The stile contributors" CACHE STRING
    "The package's Maintainer field; Debian wants NAME <ADDRESS>")
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# With Ninja, CPack builds nothing by itself.
set(CPACK_INSTALL_COMMANDS "\"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\" --target product")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian/arrange.cmake)
set(CPACK_PACKAGE_CONTACT ${STILE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "sandbox for the commands that coding agents run")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"stile runs a command inside a boundary that the kernel enforces, and names
the narrowest step that would lift each block. This package also has a small
coding agent, an MCP server, and the library libstile with its header.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, libjansson-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst postrm prerm shlibs triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/debian/)
include(CPack)
