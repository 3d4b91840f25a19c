cmake_minimum_required(VERSION 4.4)
project(my_solver LANGUAGES CXX)

find_package(nashcert REQUIRED COMPONENTS testing)

add_executable(solve_one solve_one.cpp)
target_link_libraries(solve_one PRIVATE nashcert::nashcert)

add_executable(solve_eigen solve_eigen.cpp)
target_link_libraries(solve_eigen PRIVATE nashcert::nashcert)

add_executable(my_paper my_paper.cpp)
target_link_libraries(my_paper PRIVATE nashcert::nashcert)

add_executable(my_solver_test my_solver_test.cpp)
target_link_libraries(my_solver_test PRIVATE nashcert::testing GTest::gtest_main)
