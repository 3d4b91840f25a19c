# Adds every .cpp file in each directory and its subdirectories to a target, with the project's
# warnings. Each directory is compiled as one unit, which makes a cold build about three times faster.
# With UNITY_GROUP NAME, all the given directories form one unit.
function(nashcert_add_directories target)
  cmake_parse_arguments(arg "" UNITY_GROUP "" ${ARGN})
  foreach(directory IN LISTS arg_UNPARSED_ARGUMENTS)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${directory}/*.cpp")
    string(MAKE_C_IDENTIFIER "${directory}" unity_group)
    if(arg_UNITY_GROUP)
      set(unity_group ${arg_UNITY_GROUP})
    endif()
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unity_group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NASHCERT_UNITY} UNITY_BUILD_MODE GROUP)
  # Without contraction, float64 solvers and sampling give the same bits on every processor.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wno-missing-field-initializers -ffp-contract=off
    # These warnings are false positives in library headers and for references into a cache.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-dangling-reference>)
endfunction()

# Adds each directory proofs_checks/NAME to a target, and generates make_built_in_papers(), which calls
# NAME_paper() for each, beginning with the paper FIRST. A paper's include/ is public, and the files
# of its claims/ are listed in NAME/claim_files.inc. Papers that consist of one file are compiled as
# one unit, and so is each subdirectory of a larger paper.
function(nashcert_add_papers target)
  cmake_parse_arguments(arg "" FIRST "" ${ARGN})
  set(generated_directory "${PROJECT_BINARY_DIR}/generated")
  set(papers_directory "${PROJECT_SOURCE_DIR}/proofs_checks")
  file(GLOB papers CONFIGURE_DEPENDS RELATIVE "${papers_directory}" "${papers_directory}/*")
  list(PREPEND papers ${arg_FIRST})
  list(REMOVE_DUPLICATES papers)
  foreach(paper IN LISTS papers)
    set(directory "${papers_directory}/${paper}")
    if(NOT IS_DIRECTORY "${directory}")
      continue()
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${directory}/*.cpp")
    list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE source_directories)
    list(REMOVE_DUPLICATES source_directories)
    list(SORT source_directories)
    nashcert_add_directories(${target} ${source_directories})
    if(sources STREQUAL "proofs_checks/${paper}/paper.cpp")
      set_source_files_properties("${directory}/paper.cpp" PROPERTIES UNITY_GROUP short_papers)
    endif()
    if(EXISTS "${directory}/include")
      target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${directory}/include>)
      install(DIRECTORY "${directory}/include/" TYPE INCLUDE)
    endif()
    list(FILTER sources INCLUDE REGEX "/claims/")
    list(TRANSFORM sources REPLACE ".*/(.*)\\.cpp" "NASHCERT_CLAIM_FILE(\\1)\n")
    list(JOIN sources "" lines)
    file(CONFIGURE OUTPUT "${generated_directory}/${paper}/claim_files.inc" CONTENT "@lines@" @ONLY)
    string(MAKE_C_IDENTIFIER "${paper}_paper" function_name)
    string(APPEND declarations "Paper ${function_name}();\n")
    string(APPEND calls "${function_name}(), ")
  endforeach()
  configure_file("${PROJECT_SOURCE_DIR}/cmake/papers.cpp.in" "${generated_directory}/papers.cpp" @ONLY)
  target_sources(${target} PRIVATE "${generated_directory}/papers.cpp")
  target_include_directories(${target} PRIVATE "${generated_directory}")
endfunction()
