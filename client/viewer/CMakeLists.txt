find_package(CLI11 REQUIRED)
find_package(glm REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(viewer_libraries REQUIRED IMPORTED_TARGET GLOBAL sdl2 epoxy imgui stb fontconfig)

# Nothing is public: the library exists so that tests can link what the program does.
pileup_library(viewer
  PUBLIC pileup::sdk PkgConfig::viewer_libraries
  PRIVATE pileup::http nlohmann_json::nlohmann_json glm::glm tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
add_custom_command(OUTPUT shaders.inc
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/shaders" -DOUTPUT=shaders.inc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_shaders.cmake"
  DEPENDS ${shaders} embed_shaders.cmake
  VERBATIM)
target_sources(pileup_viewer PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/shaders.inc")
target_include_directories(pileup_viewer PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(pileup-client main.cpp)
pileup_skip_optimiser_if_cold(pileup-client)
target_include_directories(pileup-client PRIVATE src)
target_link_libraries(pileup-client PRIVATE pileup::viewer CLI11::CLI11)
target_compile_options(pileup_viewer PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)  # In a unity build, g++ takes each source for a header.
