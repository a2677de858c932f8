# Builds and installs the C library and the `hitrace` command. Node is not needed.
cmake_minimum_required(VERSION 3.16)

file(STRINGS ../package.json version_line REGEX "^  \"version\":")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(hitrace VERSION ${version} LANGUAGES C)

option(HITRACE_COMMAND "Build the hitrace command" ON)
option(HITRACE_TESTS "Build the cmocka tests" OFF)
option(HITRACE_WERROR "Treat compiler warnings as errors" OFF)
set(HITRACE_SANITIZE "" CACHE STRING "Sanitizers: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE=>)
add_compile_options(-Wall -Wextra $<$<BOOL:${HITRACE_WERROR}>:-Werror>)
if(HITRACE_SANITIZE)
  add_compile_options(-fsanitize=${HITRACE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HITRACE_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/libraries.cmake)
include(cmake/command.cmake)
include(cmake/install.cmake)
if(HITRACE_TESTS)
  include(cmake/tests.cmake)
endif()
