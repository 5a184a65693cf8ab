# Gives PkgConfig::ENET. The transport replaces ENet's socket and time functions, which a shared
# library that was linked with -Bsymbolic-functions, as Ubuntu's are, does not allow. A static one
# always does, so it is taken instead.

pkg_check_modules(ENET REQUIRED IMPORTED_TARGET GLOBAL libenet>=1.3.17)

if(NOT PILEUP_ENET_REPLACEABLE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  try_run(enet_probe_status enet_probe_built SOURCES "${CMAKE_CURRENT_LIST_DIR}/enet_probe.c"
    LINK_LIBRARIES PkgConfig::ENET)
  if(enet_probe_built AND enet_probe_status EQUAL 0)
    set(PILEUP_ENET_REPLACEABLE ON CACHE INTERNAL "")
  else()
    find_library(ENET_STATIC_LIBRARY libenet.a HINTS ${ENET_LIBRARY_DIRS} ${ENET_LIBDIR})
    if(NOT ENET_STATIC_LIBRARY)
      message(FATAL_ERROR "This system's shared ENet does not let a program replace its socket "
        "functions, and there is no libenet.a. Build ENet 1.3.17 or later as a static library, and "
        "name it: scripts/build -DENET_STATIC_LIBRARY=/path/to/libenet.a")
    endif()
    set_target_properties(PkgConfig::ENET PROPERTIES
      INTERFACE_LINK_LIBRARIES "${ENET_STATIC_LIBRARY}")
    set(ENET_LDFLAGS "${ENET_STATIC_LIBRARY}" CACHE INTERNAL "")  # For the kit's package.
  endif()
endif()
