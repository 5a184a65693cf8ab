pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
pileup_library(admin
  PUBLIC pileup::server pileup::store pileup::http
  PRIVATE PkgConfig::prometheus nlohmann_json::nlohmann_json)

# The web page is built into the program.
set(web_files "")
foreach(name index.html admin.css admin.js api.js tables.js plots.js map.js)
  file(READ web/${name} content)
  string(APPEND web_files "{\"/${name}\", R\"web(${content})web\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${name})
endforeach()
file(CONFIGURE OUTPUT web_files.inc CONTENT "@web_files@" @ONLY)
target_include_directories(pileup_admin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
