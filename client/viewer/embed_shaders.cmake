# Writes every shader in FOLDER to OUTPUT as {"name", "text"} pairs.
file(GLOB shaders "${FOLDER}/*.glsl")
set(pairs "")
foreach(shader IN LISTS shaders)
  get_filename_component(name "${shader}" NAME_WE)
  file(READ "${shader}" text)
  string(APPEND pairs "{\"${name}\", R\"glsl(${text})glsl\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${pairs}")
