include(GoogleTest)

add_executable(nashcert_tests)
# Parsing GoogleTest and RapidCheck dominates the compile time, so the tests form only three units.
nashcert_add_directories(nashcert_tests UNITY_GROUP numerics_tests
  tests/support tests/number tests/linalg tests/game tests/interop)
nashcert_add_directories(nashcert_tests UNITY_GROUP solver_tests
  tests/population tests/evaluation tests/certificate tests/solver tests/algorithms)
nashcert_add_directories(nashcert_tests UNITY_GROUP checking_tests
  tests/io tests/checking tests/oracle tests/report tests/proofs_checks)
target_include_directories(nashcert_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(nashcert_tests PRIVATE NASHCERT_ROOT="${PROJECT_SOURCE_DIR}")
# The test code takes little run time, and compiles three times faster without optimisation.
target_compile_options(nashcert_tests PRIVATE -O0)
target_link_libraries(nashcert_tests PRIVATE nashcert::testing)
gtest_discover_tests(nashcert_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

add_executable(adapter "${PROJECT_SOURCE_DIR}/examples/adapters/adapter.cpp")
target_link_libraries(adapter PRIVATE simdjson::simdjson)

# Without -fsanitize=fuzzer these are only compiled, which detects interface changes. See scripts/fuzz.
add_library(fuzz_targets OBJECT fuzz/targets.cpp)
target_include_directories(fuzz_targets PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(fuzz_targets PUBLIC nashcert)
if(NASHCERT_FUZZ)
  add_executable(nashcert_fuzz)
  target_link_libraries(nashcert_fuzz PRIVATE fuzz_targets)
  target_link_options(nashcert_fuzz PRIVATE -fsanitize=fuzzer)
endif()
