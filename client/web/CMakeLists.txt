# The client for a browser: the same physics, SDK and viewer, with src/ in place of what needs a
# desktop. `scripts/build --web` builds this folder by itself, with Emscripten.
cmake_minimum_required(VERSION 3.25)
get_filename_component(top "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
file(STRINGS "${top}/CMakeLists.txt" version REGEX "^project")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(pileup_web VERSION ${version} LANGUAGES C CXX)

set(PILEUP_WEB_TOOLS "" CACHE PATH "The folder that scripts/setup-web prints")
set(PILEUP_WEB_OUTPUT "${top}/build/share/pileup/web" CACHE PATH "Where the server looks")

include("${top}/cmake/Toolchain.cmake")
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-msimd128 -fwasm-exceptions -Wno-unused-command-line-argument)
include(Libraries.cmake)

file(GLOB public_headers "${top}/physics/include" "${top}/proto/*/include" "${top}/client/sdk/include")
target_include_directories(web_libraries INTERFACE ${public_headers} include "${PROJECT_BINARY_DIR}")

# usage: web_part(NAME FOLDER [EXCEPT regex])
function(web_part name folder)
  cmake_parse_arguments(arg "" "EXCEPT" "" ${ARGN})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${top}/${folder}/src/*.cpp")
  if(arg_EXCEPT)
    list(FILTER files EXCLUDE REGEX "/src/(${arg_EXCEPT})")
  endif()
  add_library(${name} OBJECT ${files})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  list(FILTER files INCLUDE REGEX "/kernels.cpp$")  # Highway has them include themselves.
  set_source_files_properties(${files} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${name} PUBLIC "${top}/${folder}/src")
  target_link_libraries(${name} PUBLIC web_libraries)
endfunction()

web_part(physics physics)
web_part(base proto/base)
target_compile_definitions(base PRIVATE PILEUP_VERSION="${PROJECT_VERSION}")
web_part(transport proto/transport EXCEPT
  "enet_|udp_|resolve|packet_info|waiter|listener|handshaker|connection_table|simulated_")
web_part(wire proto/wire)
web_part(replay proto/replay EXCEPT "recorder")
web_part(sdk client/sdk)
web_part(viewer client/viewer EXCEPT "desktop/")

file(GLOB schemas CONFIGURE_DEPENDS "${top}/proto/wire/schema/*.proto")
list(TRANSFORM schemas REPLACE ".*/(.*)\\.proto$" "\\1.pb.cc" OUTPUT_VARIABLE generated)
list(TRANSFORM generated REPLACE "cc$" "h" OUTPUT_VARIABLE generated_headers)
add_custom_command(OUTPUT ${generated} ${generated_headers}
  COMMAND /usr/bin/protoc "-I${top}/proto/wire/schema" --cpp_out=. ${schemas}
  DEPENDS ${schemas} VERBATIM)
target_sources(wire PRIVATE ${generated})
set_source_files_properties(${generated} PROPERTIES
  COMPILE_OPTIONS "-w;-Oz" SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB shaders CONFIGURE_DEPENDS "${top}/client/viewer/shaders/*.glsl")
add_custom_command(OUTPUT shaders.inc
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${top}/client/viewer/shaders" -DOUTPUT=shaders.inc
          -P "${top}/client/viewer/embed_shaders.cmake"
  DEPENDS ${shaders} VERBATIM)
target_sources(viewer PRIVATE "${PROJECT_BINARY_DIR}/shaders.inc")

# Linking at -O2 would need a newer Binaryen than the one that comes with this Emscripten.
add_link_options(-O1 -fwasm-exceptions -sASSERTIONS=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=2MB)

file(GLOB platform CONFIGURE_DEPENDS src/*.cpp)
add_executable(client ${platform})
set_target_properties(client PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(client PRIVATE physics base transport wire replay sdk viewer embind)
target_link_options(client PRIVATE --strip-all -lidbfs.js -sMODULARIZE -sEXPORT_ES6
  -sENVIRONMENT=web -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sDYNAMIC_EXECUTION=0
  -sEXPORTED_FUNCTIONS=_malloc,_free --no-entry
  # The page uses the first two, and SDL's own JavaScript the rest.
  -sEXPORTED_RUNTIME_METHODS=FS,IDBFS,autoResumeAudioContext,dynCall,stringToUTF8,lengthBytesUTF8)
foreach(font DejaVuSans DejaVuSans-Bold)
  target_link_options(client PRIVATE
    "--embed-file=/usr/share/fonts/truetype/dejavu/${font}.ttf@/fonts/${font}.ttf")
endforeach()

# For scripts/lint. The extra arguments are those that em++ would add.
add_custom_target(tidy
  COMMAND clang-tidy-16 --quiet "--config-file=${top}/.clang-tidy" -p .
          --extra-arg=--target=wasm32-unknown-emscripten "--extra-arg=--sysroot=${EMSCRIPTEN_SYSROOT}"
          "--extra-arg=-isystem${EMSCRIPTEN_SYSROOT}/include/compat" --extra-arg=-w
          CMakeFiles/client.dir/Unity/unity_0_cxx.cxx
  VERBATIM)

# The server sends whichever of a file and its .gz the browser takes.
file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
add_custom_target(site ALL
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${PILEUP_WEB_OUTPUT}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${PILEUP_WEB_OUTPUT}"
  COMMAND "${CMAKE_COMMAND}" -E copy ${page} bin/client.js bin/client.wasm
          "${top}/cmake/package/pileup.svg" "${PILEUP_WEB_OUTPUT}"
  COMMAND gzip -9 --keep --no-name --recursive "${PILEUP_WEB_OUTPUT}"
  DEPENDS client VERBATIM)

# The physics must give the server's hash here too. Node runs it. The image's build has no tests.
if(EXISTS "${top}/tests")
  add_executable(pinned-hash EXCLUDE_FROM_ALL "${top}/tests/e2e/web/pinned_hash.cpp")
  target_include_directories(pinned-hash PRIVATE "${top}/tests/physics/cars")
  target_link_libraries(pinned-hash PRIVATE physics)
  add_custom_target(check-hash COMMAND pinned-hash)
endif()
