# What cmake --install puts where, and CPack's two packages.

include(GNUInstallDirs)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(documents ${CMAKE_INSTALL_DATADIR}/doc/phaselens)
set(private_libraries lib/phaselens)

# The old kind of search path, since it also serves the libraries' own libraries.
set_target_properties(phaselens PROPERTIES INSTALL_RPATH $ORIGIN/../${private_libraries})
target_link_options(phaselens PRIVATE LINKER:--disable-new-dtags)
install(TARGETS phaselens RUNTIME_DEPENDENCY_SET needed COMPONENT command_line)
install(TARGETS phaselens-selftest COMPONENT command_line)
install(TARGETS phaselens-capture phaselens-capture-icd DESTINATION ${private_libraries} COMPONENT command_line)
install(FILES app/capture/python_sampler.py DESTINATION ${private_libraries} COMPONENT command_line)
install(PROGRAMS ${here}/onnx_runtime.sh DESTINATION ${private_libraries} COMPONENT command_line)
install(DIRECTORY examples DESTINATION ${documents} COMPONENT command_line FILES_MATCHING PATTERN *.py)
install(FILES README.md DESTINATION ${documents} COMPONENT command_line)
install(FILES LICENSE DESTINATION ${documents} RENAME copyright COMPONENT command_line)
install(DIRECTORY docs DESTINATION ${documents} COMPONENT command_line)

set(manual ${PROJECT_BINARY_DIR}/phaselens.1.gz)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${here}/phaselens.1)
execute_process(COMMAND gzip -9nc ${here}/phaselens.1 OUTPUT_FILE ${manual} COMMAND_ERROR_IS_FATAL ANY)
set(manuals ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual} DESTINATION ${manuals} COMPONENT command_line)
install(FILES ${manual} DESTINATION ${manuals} RENAME phaselens-selftest.1.gz COMPONENT command_line)

if(PHASELENS_UI)
  set(data ${CMAKE_INSTALL_DATADIR})
  install(TARGETS phaselens-ui COMPONENT window)
  install(FILES ${manual} DESTINATION ${manuals} RENAME phaselens-ui.1.gz COMPONENT window)
  install(FILES ${here}/phaselens.desktop DESTINATION ${data}/applications COMPONENT window)
  install(FILES ${here}/phaselens.xml DESTINATION ${data}/mime/packages COMPONENT window)
  install(FILES resources/icons/phaselens.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT window)
endif()

# Only for the archive, whose user may not be able to install anything. The C and C++ runtimes stay the
# server's own, since its GPU driver loads them too.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${private_libraries} COMPONENT libraries EXCLUDE_FROM_ALL
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|gcc_s|stdc[+][+]))[.]so")
install(CODE "execute_process(COMMAND \"${here}/trim_archive.sh\" \"$<TARGET_FILE:phaselens>\"
  \"\${CMAKE_INSTALL_PREFIX}/${private_libraries}\" COMMAND_ERROR_IS_FATAL ANY)"
  COMPONENT libraries EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME phaselens)
set(CPACK_PACKAGE_CONTACT "The PhaseLens developers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION "Runs point tracking, filtering, depth completion and ONNX networks on a GPU or
the CPU, and breaks each frame into decode, transfer, kernel and sync. It also
reads traces from PyTorch and Nsight Systems.")
set(CPACK_PACKAGE_FILE_NAME phaselens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_PROJECT_CONFIG_FILE ${here}/PackageContents.cmake)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded at run time, so the linker does not tell of them. Debian 12 has the SVG plugins in the library's own package.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
if(PHASELENS_UI)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", qt6-qpa-plugins, qt6-svg-plugins | libqt6svg6 (<< 6.7), fonts-inter")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd, ca-certificates, python3-pip")
include(CPack)
