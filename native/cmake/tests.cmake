# Each NAME_test.c or .cc under test/native is a cmocka program of its own. It is
# linked to the core's objects, so it can reach internal functions too.

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
enable_testing()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(FATAL_ERROR "cmocka is missing: sudo apt-get install libcmocka-dev")
endif()

get_filename_component(test_dir ../test/native ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS ${test_dir}/support/*.c)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${test_dir}/*_test.c ${test_dir}/*_test.cc)

add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . include ${test_dir})
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_options(test_support PUBLIC -UNDEBUG)
target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY} hitrace_reader)

foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} ${core_objects})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/..)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
