# The static library is for tests and fuzzing. Users get libpileup.so.
pileup_library(capi PRIVATE pileup::sdk pileup::import)

# A sanitized library could not be loaded by a plain program.
if(PILEUP_SANITIZE)
  return()
endif()

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(pileup_shared SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(pileup_shared PROPERTIES OUTPUT_NAME pileup
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_libraries(pileup_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,pileup_capi>" ${CMAKE_DL_LIBS})
# It stays loaded, since a level that a client abandoned may still be building on its thread.
target_link_options(pileup_shared PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:--as-needed LINKER:--no-undefined LINKER:-z,nodelete)
install(TARGETS pileup_shared COMPONENT dev)

# exports.map hides a static ENet. enet/hooks.h says how a shared one is kept apart.
if(NOT ENET_STATIC_LIBRARY)
  add_library(pileup-enet MODULE enet/module.c)
  target_link_libraries(pileup-enet PRIVATE PkgConfig::ENET)
  # It calls nothing of ENet's, and must still bring it along.
  target_link_options(pileup-enet PRIVATE LINKER:--no-as-needed)
  target_sources(pileup_shared PRIVATE enet/loader.cpp)
  target_include_directories(pileup_shared SYSTEM PRIVATE ${ENET_INCLUDE_DIRS})
  target_compile_definitions(pileup_shared PRIVATE PILEUP_ENET_MODULE="$<TARGET_FILE_NAME:pileup-enet>")
  add_dependencies(pileup_shared pileup-enet)
  install(TARGETS pileup-enet DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT dev)
endif()

install(DIRECTORY include/ TYPE INCLUDE COMPONENT dev)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/proto/wire/schema/" COMPONENT dev
  DESTINATION "${CMAKE_INSTALL_DATADIR}/pileup/proto")
