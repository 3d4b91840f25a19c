find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS bindings/module.cpp)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ${NASHCERT_UNITY} UNITY_BUILD_BATCH_SIZE 0)
nashcert_add_directories(_core python/bindings)
target_link_libraries(_core PRIVATE nashcert fmt::fmt)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION nashcert COMPONENT python)
  install(TARGETS nashcert_command RUNTIME DESTINATION nashcert/bin COMPONENT python)
  install(FILES nashcert_command.py DESTINATION . COMPONENT python)
endif()
