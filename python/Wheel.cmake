# What a wheel holds besides the Python sources.

install(TARGETS _core DESTINATION cemkit)
install(TARGETS cem DESTINATION ${SKBUILD_SCRIPTS_DIR})

if(NOT debian_httplib_FOUND)
  return()
endif()

# Debian's cpp-httplib is a shared library that needs several more, so copies go with cem.
# Unlike a RUNPATH, an RPATH also serves the libraries' own needs.
set(libraries ${SKBUILD_DATA_DIR}/lib/cemkit)
set_target_properties(cem PROPERTIES INSTALL_RPATH $ORIGIN/../lib/cemkit)
target_link_options(cem PRIVATE LINKER:--disable-new-dtags)
install(CODE "set(libraries [[${libraries}]])")
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "$<TARGET_FILE:cem>" RESOLVED_DEPENDENCIES_VAR needed
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc..)[.]so")
  foreach(library ${needed})
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} contents)
    file(INSTALL ${contents} DESTINATION ${libraries} RENAME ${name})
  endforeach()
]])
foreach(package libcpp-httplib-dev libbrotli1 libssl3 zlib1g)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL DESTINATION ${libraries}
          RENAME ${package}.LICENSE)
endforeach()
