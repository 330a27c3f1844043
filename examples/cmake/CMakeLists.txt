cmake_minimum_required(VERSION 3.16)
project(step CXX)

find_package(life 0.1 REQUIRED)
add_executable(step step.cpp)
target_compile_features(step PRIVATE cxx_std_17)
target_link_libraries(step PRIVATE life::life)

add_executable(step_static step.cpp)
target_compile_features(step_static PRIVATE cxx_std_17)
target_link_libraries(step_static PRIVATE life::static)
