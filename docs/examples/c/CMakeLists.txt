cmake_minimum_required(VERSION 3.16)
project(relay C)

find_package(hitrace REQUIRED)
find_package(Threads REQUIRED)

add_executable(relay relay.c pool.c)
target_link_libraries(relay hitrace::hitrace Threads::Threads)
