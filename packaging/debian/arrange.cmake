# CPack runs this on the staged tree, to lay it out as Debian wants.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(doc ${usr}/share/doc/stile)

file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
file(RENAME ${doc}/CHANGELOG.md ${doc}/changelog)

# The executables hold code of these libraries, so their notices go with them.
file(RENAME ${doc}/LICENSE ${doc}/copyright)
foreach(library libc6-dev libevent-dev libjansson-dev libtomlplusplus-dev)
  configure_file(/usr/share/doc/${library}/copyright ${doc}/linked/${library} COPYONLY)
endforeach()
file(APPEND ${doc}/copyright "\nThe folder linked has the notices of the libraries that are linked in.\n")

configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${usr}/share/lintian/overrides/stile
               COPYONLY)

file(GLOB pages ${usr}/share/man/*/*)
execute_process(COMMAND gzip -9n ${pages} ${doc}/changelog COMMAND_ERROR_IS_FATAL ANY)
# Whatever the builder's umask is.
execute_process(COMMAND chmod -R u=rwX,go=rX ${usr} COMMAND_ERROR_IS_FATAL ANY)
