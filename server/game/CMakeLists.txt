# Built as C++, Lua raises its errors as exceptions, so they run our destructors.
find_package(PkgConfig REQUIRED)
pkg_check_modules(game_lua REQUIRED IMPORTED_TARGET GLOBAL lua5.4-c++)

pileup_library(game PUBLIC pileup::base PRIVATE nlohmann_json::nlohmann_json PkgConfig::game_lua)

foreach(name prelude football tag capture)
  file(READ lua/${name}.lua ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lua/${name}.lua)
endforeach()
configure_file(src/lua/embedded.cpp.in embedded.cpp @ONLY)
target_sources(pileup_game PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")

install(FILES lua/pileup.d.lua lua/football.lua lua/tag.lua lua/capture.lua
  DESTINATION "${CMAKE_INSTALL_DATADIR}/pileup/lua" COMPONENT server)
