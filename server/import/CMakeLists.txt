pkg_check_modules(import_libs REQUIRED IMPORTED_TARGET tomlplusplus tinyobjloader draco stb libwebp
  icu-i18n icu-uc pugixml geographiclib libzip)
pileup_library(import
  PUBLIC pileup::physics
  PRIVATE pileup::base nlohmann_json::nlohmann_json PkgConfig::import_libs meshoptimizer)

set(levels "${PROJECT_SOURCE_DIR}/levels")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp")
file(GLOB_RECURSE level_files CONFIGURE_DEPENDS "${levels}/*.toml" "${levels}/*.csv")
add_custom_command(OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${levels}" "-DOUTPUT=${embedded}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_levels.cmake"
  DEPENDS ${level_files} embed_levels.cmake
  VERBATIM)
target_sources(pileup_import PRIVATE "${embedded}")
set_source_files_properties("${embedded}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
