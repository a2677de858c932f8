# The reader and the command, compiled once, and bin/hitrace. The program does
# not link the core, so it never records itself.

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS reader/*.c cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(hitrace_reader STATIC EXCLUDE_FROM_ALL ${command_sources})
target_include_directories(hitrace_reader PUBLIC . include)
target_link_libraries(hitrace_reader PUBLIC ${system_libraries} m)

# The assembler embeds the page's files, which the compiler's own list of
# dependencies misses. With LTO it would not find them.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/../js/tools/view/page/*)
set_source_files_properties(reader/view/page_files.c PROPERTIES
  OBJECT_DEPENDS "${page_files}" COMPILE_OPTIONS -fno-lto)

if(HITRACE_COMMAND)
  add_executable(hitrace_command cli/main.c $<TARGET_OBJECTS:hitrace_common>)
  target_link_libraries(hitrace_command PRIVATE hitrace_reader)
  set_target_properties(hitrace_command PROPERTIES OUTPUT_NAME hitrace)
  file(RELATIVE_PATH to_includedir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  target_compile_definitions(hitrace_command PRIVATE
    HITRACE_VERSION="${PROJECT_VERSION}"
    HITRACE_TO_INCLUDE_DIR="${to_includedir}"
    HITRACE_TO_LIBRARY_DIR="${to_libdir}")
  install(TARGETS hitrace_command)

  # Each event passes through many small functions in different files.
  include(CheckIPOSupported)
  if(CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT HITRACE_TESTS)
    check_ipo_supported(RESULT can_inline)
    set_target_properties(hitrace_reader hitrace_command PROPERTIES
      INTERPROCEDURAL_OPTIMIZATION ${can_inline})
  endif()
endif()
