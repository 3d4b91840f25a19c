cmake_minimum_required(VERSION 4.4)
project(nashcert VERSION 0.2.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "nashcert needs GCC 16, not ${CMAKE_CXX_COMPILER_VERSION}. "
    "Set CXX to GCC 16, or run scripts/conda, which installs it.")
endif()

option(NASHCERT_UNITY "Compile each directory as one unit" ON)
option(NASHCERT_TESTS "Build the tests and benchmarks" OFF)
option(NASHCERT_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(NASHCERT_PYTHON "Build the Python module" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(Sources)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(FLINT REQUIRED)
find_package(fmt REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_path(ROBIN_MAP_INCLUDE_DIR tsl/robin_map.h REQUIRED)  # Its CMake package would override nanobind's copy.
find_package(rapidcheck REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)

# The engine is compiled without the papers' directories on its include path.
add_library(nashcert_engine OBJECT)
nashcert_add_directories(nashcert_engine UNITY_GROUP numerics src/support src/number src/linalg)
nashcert_add_directories(nashcert_engine UNITY_GROUP population src/population src/algorithms)
nashcert_add_directories(nashcert_engine
  src/game src/evaluation src/certificate src/solver src/io src/checking src/oracle src/report)
target_include_directories(nashcert_engine PRIVATE src)
add_library(nashcert STATIC $<TARGET_OBJECTS:nashcert_engine>)
add_library(nashcert::nashcert ALIAS nashcert)
nashcert_add_papers(nashcert FIRST zhao-2021)

foreach(target nashcert_engine nashcert)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_compile_definitions(${target} PUBLIC NASHCERT_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target}
    PUBLIC Boost::headers Eigen3::Eigen FLINT::FLINT
    PRIVATE fmt::fmt simdjson::simdjson TBB::tbb ${ZIP_LIBRARY})
endforeach()
target_include_directories(nashcert_engine SYSTEM PRIVATE ${ROBIN_MAP_INCLUDE_DIR})

find_package(CLI11 REQUIRED)
add_executable(nashcert_command)
nashcert_add_directories(nashcert_command src/cli)
set_target_properties(nashcert_command PROPERTIES OUTPUT_NAME nashcert)
# Option parsing takes little run time, and CLI11 compiles much faster at this level.
target_compile_options(nashcert_command PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(nashcert_command PRIVATE src)
target_link_libraries(nashcert_command PRIVATE nashcert CLI11::CLI11 fmt::fmt)

# Debian's librapidcheck.a cannot go into a shared object, so only executables link it.
# A project that adds this one as a subdirectory may use nashcert::testing without NASHCERT_TESTS.
if(NOT TARGET GTest::gmock)
  find_package(GTest QUIET CONFIG)
endif()
add_library(nashcert_testing INTERFACE)
add_library(nashcert::testing ALIAS nashcert_testing)
set_target_properties(nashcert_testing PROPERTIES EXPORT_NAME testing)
target_link_libraries(nashcert_testing INTERFACE nashcert GTest::gmock rapidcheck)

include(Install)
if(NASHCERT_PYTHON)
  add_subdirectory(python)
endif()
if(NASHCERT_TESTS)
  find_package(GTest REQUIRED CONFIG)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
