include(CMakePackageConfigHelpers)
set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/nashcert")

install(TARGETS nashcert EXPORT nashcertTargets)
install(TARGETS nashcert_testing EXPORT nashcertTestingTargets)
install(TARGETS nashcert_command)
install(DIRECTORY include/nashcert TYPE INCLUDE)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/nashcert")
install(EXPORT nashcertTargets NAMESPACE nashcert:: DESTINATION "${package_directory}")
install(EXPORT nashcertTestingTargets NAMESPACE nashcert:: DESTINATION "${package_directory}")

configure_package_config_file(cmake/nashcertConfig.cmake.in nashcertConfig.cmake
  INSTALL_DESTINATION "${package_directory}")
write_basic_package_version_file(nashcertConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/FindFLINT.cmake "${PROJECT_BINARY_DIR}/nashcertConfig.cmake"
  "${PROJECT_BINARY_DIR}/nashcertConfigVersion.cmake" DESTINATION "${package_directory}")

# The command generates its own completion scripts, so it must be able to run on the build machine.
if(NOT CMAKE_CROSSCOMPILING AND NOT SKBUILD)
  set(bash_script "${PROJECT_BINARY_DIR}/nashcert.bash")
  set(zsh_script "${PROJECT_BINARY_DIR}/_nashcert")
  add_custom_command(TARGET nashcert_command POST_BUILD
    COMMAND nashcert_command completion bash > "${bash_script}"
    COMMAND nashcert_command completion zsh > "${zsh_script}"
    BYPRODUCTS "${bash_script}" "${zsh_script}" VERBATIM)
  install(FILES "${bash_script}" RENAME nashcert
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES "${zsh_script}" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
endif()
