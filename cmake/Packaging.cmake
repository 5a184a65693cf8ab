# What `cmake --install` and `cpack` ship, in three components: server, client and dev (the kit).

include(CMakePackageConfigHelpers)
set(package_files "${CMAKE_CURRENT_LIST_DIR}/package")

function(pileup_install_program program component summary)
  install(TARGETS ${program} COMPONENT ${component})
  if(CMAKE_CROSSCOMPILING)
    return()  # The man page comes from running the program.
  endif()
  set(page "${PROJECT_BINARY_DIR}/${program}.6")
  install(CODE "
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${CMAKE_COMMAND}]]
      [[-DPROGRAM=$<TARGET_FILE:${program}>]] -DVERSION=${PROJECT_VERSION} [[-DSUMMARY=${summary}]]
      [[-DOUTPUT=${page}]] -P [[${package_files}/ManPage.cmake]])" COMPONENT ${component})
  install(FILES "${page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man6" COMPONENT ${component})
endfunction()

foreach(component server client dev)
  install(FILES LICENSE RENAME copyright COMPONENT ${component}
    DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/pileup-${component}")
endforeach()

# The server

pileup_install_program(pileup-server server "multiplayer server for cars that crash")
pileup_install_program(pileup-bots server "load test a Pileup server")
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/pileup-server" COMPONENT server
  FILES_MATCHING PATTERN "*.md")
install(FILES "${package_files}/pileup-server.service" DESTINATION lib/systemd/system
  COMPONENT server)
install(FILES "${package_files}/server.toml" DESTINATION "${CMAKE_INSTALL_DATADIR}/pileup"
  COMPONENT server)

install(DIRECTORY "${PROJECT_BINARY_DIR}/share/pileup/web" OPTIONAL  # From scripts/build --web.
  DESTINATION "${CMAKE_INSTALL_DATADIR}/pileup" COMPONENT server)

# The client

if(PILEUP_VIEWER)
  pileup_install_program(pileup-client client "drive on a Pileup server, or watch a replay")
  install(FILES "${package_files}/pileup.desktop"
    DESTINATION "${CMAKE_INSTALL_DATADIR}/applications" COMPONENT client)
  install(FILES "${package_files}/pileup.svg"
    DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps" COMPONENT client)
endif()

# The kit. Only these headers are promised; the other libraries come along to be linked.

# usage: pileup_install_headers(FOLDER_OF_THE_LIBRARY HEADER...)
function(pileup_install_headers folder)
  file(GLOB name RELATIVE "${PROJECT_SOURCE_DIR}/${folder}/include/pileup"
    "${folder}/include/pileup/*")
  list(TRANSFORM ARGN PREPEND "${folder}/include/pileup/${name}/" OUTPUT_VARIABLE headers)
  install(FILES ${headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/pileup/${name}" COMPONENT dev)
endfunction()

install(DIRECTORY physics/include/ client/sdk/include/ TYPE INCLUDE COMPONENT dev
  PATTERN detail EXCLUDE)
pileup_install_headers(proto/base log.h match.h version.h)
pileup_install_headers(server/game event.h mode.h results.h rules.h)
pileup_install_headers(server/import load_level.h)
pileup_install_headers(server/recording verify.h)
pileup_install_headers(server/core options.h server.h stats.h)
pileup_install_headers(server/app daemon.h)

set(kit_libraries "")
set(kit_system_libraries "")
set(waiting app import sdk server)
while(waiting)
  list(POP_FRONT waiting name)
  if(NOT pileup_${name} IN_LIST kit_libraries)
    list(APPEND kit_libraries pileup_${name})
    get_target_property(links pileup_${name} LINK_LIBRARIES)
    foreach(link IN LISTS links)
      if(link MATCHES "^pileup::(.+)")
        list(APPEND waiting ${CMAKE_MATCH_1})
      elseif(link MATCHES "^PkgConfig::(.+)")
        string(APPEND kit_system_libraries
          "pileup_system_library(${link} \"${${CMAKE_MATCH_1}_LDFLAGS}\")\n")
      endif()
    endforeach()
  endif()
endwhile()

set(kit_folder "${CMAKE_INSTALL_LIBDIR}/cmake/pileup")
install(TARGETS ${kit_libraries} EXPORT pileup-targets COMPONENT dev)
install(EXPORT pileup-targets NAMESPACE pileup:: DESTINATION "${kit_folder}" COMPONENT dev)
configure_file("${package_files}/pileup-config.cmake.in" kit/pileup-config.cmake @ONLY)
write_basic_package_version_file(kit/pileup-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/kit/" DESTINATION "${kit_folder}" COMPONENT dev)
install(DIRECTORY examples DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/pileup-dev" COMPONENT dev)

# Debian packages, in build/packages.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_OUTPUT_FILE_PREFIX "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The Pileup project" CACHE STRING "The maintainer of the packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_COMPONENTS_ALL server dev)
if(PILEUP_VIEWER)
  list(APPEND CPACK_COMPONENTS_ALL client)
endif()

set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, and bots to load test it.")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND "${package_files}/")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_CLIENT_PACKAGE_RECOMMENDS pileup-server)  # For Play and Host.
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The window that players drive in.")
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS libgl1)  # It is loaded at run time.
set(CPACK_DEBIAN_DEV_DESCRIPTION "The physics, the client SDK and the server as C++ libraries.")
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_DEV_PACKAGE_DEPENDS libenet-dev libfmt-dev libhwy-dev libprotobuf-dev
  libssl-dev libusrsctp-dev libcurl4-openssl-dev liblua5.4-dev libsqlite3-dev prometheus-cpp-dev
  libsodium-dev libspdlog-dev libzstd-dev nlohmann-json3-dev
  libdraco-dev libstb-dev libtinyobjloader-dev libtomlplusplus-dev libwebp-dev
  libgeographiclib-dev libicu-dev libmeshoptimizer-dev libpugixml-dev libzip-dev)
include(CPack)
