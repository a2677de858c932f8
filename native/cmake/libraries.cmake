# The core, compiled once, as hitrace::hitrace (shared) and hitrace::static.

include(CheckCCompilerFlag)

file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS common/*.c)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.c)
add_library(hitrace_common OBJECT ${common_sources})
add_library(hitrace_core OBJECT ${core_sources})
foreach(objects hitrace_common hitrace_core)
  target_include_directories(${objects} PUBLIC . include)
  # The static library below is made from machine code, which LTO would put off.
  target_compile_options(${objects} PRIVATE -fno-plt -fno-lto)
endforeach()
set(core_objects $<TARGET_OBJECTS:hitrace_common> $<TARGET_OBJECTS:hitrace_core>)

# TLS descriptors are almost as quick as static TLS, which dlopen can run out of.
check_c_compiler_flag(-mtls-dialect=gnu2 HITRACE_HAS_TLS_DESCRIPTORS)
if(HITRACE_HAS_TLS_DESCRIPTORS)
  target_compile_options(hitrace_core PRIVATE -mtls-dialect=gnu2)
endif()

set(system_libraries -pthread ${CMAKE_DL_LIBS})

add_library(hitrace_shared SHARED ${core_objects})
target_link_libraries(hitrace_shared PRIVATE ${system_libraries})
# Threads keep pointers into the core, so it must never be unloaded.
target_link_options(hitrace_shared PRIVATE LINKER:-z,nodelete,-Bsymbolic,--as-needed)
set_target_properties(hitrace_shared PROPERTIES
  EXPORT_NAME hitrace SOVERSION 1 VERSION 1.${PROJECT_VERSION})

# A linker takes from an archive only the members that a program refers to, and
# would leave the start-up constructor behind. So the archive has one member,
# and its internal symbols are made local.
set(merged ${PROJECT_BINARY_DIR}/hitrace.o)
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r -o ${merged} ${core_objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
  DEPENDS hitrace_common hitrace_core ${core_objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(hitrace_static STATIC ${merged})
target_link_libraries(hitrace_static INTERFACE ${system_libraries})
set_target_properties(hitrace_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library hitrace_shared hitrace_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME hitrace)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(hitrace::hitrace ALIAS hitrace_shared)
add_library(hitrace::static ALIAS hitrace_static)
