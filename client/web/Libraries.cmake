# Debian's libraries, compiled for the browser from the sources that scripts/setup-web unpacks.
# They become one target, web_libraries.

set(sources "${PILEUP_WEB_TOOLS}/sources")
add_library(web_libraries INTERFACE)

# usage: web_library(NAME FOLDER INCLUDE folders... FILES globs... [DEFINE macros...])
function(web_library name folder)
  cmake_parse_arguments(arg "" "" "INCLUDE;FILES;DEFINE" ${ARGN})
  list(TRANSFORM arg_FILES PREPEND "${sources}/${folder}/")
  list(TRANSFORM arg_INCLUDE PREPEND "${sources}/${folder}/")
  file(GLOB files ${arg_FILES})
  add_library(${name} STATIC ${files})
  target_include_directories(${name} SYSTEM PUBLIC ${arg_INCLUDE} "${PROJECT_BINARY_DIR}/include")
  target_compile_definitions(${name} PRIVATE ${arg_DEFINE})
  target_compile_options(${name} PRIVATE -w -Os)
  target_link_libraries(web_libraries INTERFACE ${name})
endfunction()

# Headers are the same on every processor, but the rest of /usr/include must stay out of sight.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
foreach(path fmt glm spdlog toml++ stb/stb_image_write.h)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK "/usr/include/${path}" "${PROJECT_BINARY_DIR}/include/${name}" SYMBOLIC)
endforeach()
target_compile_definitions(web_libraries INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL
  _LIBCPP_ENABLE_EXPERIMENTAL)  # For std::stop_token.

web_library(highway highway INCLUDE .
  FILES hwy/aligned_allocator.cc hwy/per_target.cc hwy/targets.cc)

web_library(zstd libzstd/lib INCLUDE . FILES common/*.c compress/*.c decompress/*.c)

set(SODIUM_LIBRARY_VERSION_MAJOR 0)  # Nothing asks for the version.
set(SODIUM_LIBRARY_VERSION_MINOR 0)
configure_file("${sources}/libsodium/src/libsodium/include/sodium/version.h.in"
  include/sodium/version.h)
file(COPY "${sources}/libsodium/src/libsodium/include/sodium/export.h" DESTINATION include/sodium)
web_library(sodium libsodium/src/libsodium INCLUDE include
  FILES */*.c */*/*.c */*/*/*.c */*/*/*/*.c DEFINE CONFIGURED NATIVE_LITTLE_ENDIAN)
target_include_directories(sodium PRIVATE "${PROJECT_BINARY_DIR}/include/sodium"
  "${sources}/libsodium/src/libsodium/include/sodium")

file(STRINGS "${sources}/protobuf/cmake/libprotobuf-lite.cmake" lite_files REGEX "\\.cc$")
list(TRANSFORM lite_files REPLACE ".*}/src/" "")
web_library(protobuf protobuf/src INCLUDE . FILES ${lite_files})
set_target_properties(protobuf PROPERTIES CXX_STANDARD 17 )

web_library(sdl libsdl2/src INCLUDE ../include
  FILES *.c atomic/*.c audio/*.c cpuinfo/*.c events/*.c file/*.c haptic/*.c joystick/*.c locale/*.c
        misc/*.c power/*.c render/*.c render/software/*.c sensor/*.c stdlib/*.c thread/*.c timer/*.c
        video/*.c */emscripten/*.c audio/disk/*.c audio/dummy/*.c haptic/dummy/*.c
        loadso/dlopen/*.c render/opengles2/*.c sensor/dummy/*.c thread/generic/*.c timer/unix/*.c
        video/dummy/*.c video/yuv2rgb/*.c)

web_library(imgui imgui INCLUDE . misc/cpp ../libsdl2/include
  FILES imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp misc/cpp/*.cpp
        backends/imgui_impl_opengl3.cpp backends/imgui_impl_sdl.cpp backends/imgui_impl_sdl2.cpp
  DEFINE IMGUI_IMPL_OPENGL_ES3)
