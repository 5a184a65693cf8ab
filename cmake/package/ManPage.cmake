# Makes a program's man page from its --help, so that the two cannot differ.
# usage: cmake -DPROGRAM=FILE -DVERSION=X -DSUMMARY=TEXT -DOUTPUT=FILE.6 -P ManPage.cmake

# Appends the help of a command and then of each command under it.
function(describe)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "\n(Commands|Subcommands):\n(  [^\n]*\n)*" listed "${help}")
  string(REGEX MATCHALL "\n  [a-z]+" commands "${listed}")

  string(REPLACE "\\" "\\e" text "\n${help}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n( *)([.'])" "\n\\1\\\\&\\2" text "${text}")
  # An option is indented by two, and its description follows after a gap or on the next line.
  string(REGEX REPLACE "\n   +" "  " text "${text}")
  string(REGEX REPLACE "\n  (([^ \n]| [^ \n])+)   *([^\n]*)" "\n.TP\n.B \\1\n\\3" text "${text}")
  string(REGEX REPLACE "\nUsage: ([^\n]*)" "\n.PP\n.B \\1" text "${text}")
  string(REGEX REPLACE "\n\n([A-Z][A-Za-z ]*):\n" "\n.SS \\1\n" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
  string(REGEX REPLACE "\n(\\.PP\n)?$" "" text "${text}")
  string(REPLACE ";" " " title "${ARGN}")
  if(title STREQUAL "")
    set(title DESCRIPTION)
  endif()
  string(TOUPPER "${title}" title)
  file(APPEND "${OUTPUT}" ".SH ${title}${text}\n")

  foreach(command IN LISTS commands)
    string(STRIP "${command}" command)
    describe(${ARGN} ${command})
  endforeach()
endfunction()

get_filename_component(name "${PROGRAM}" NAME)
string(TOUPPER "${name}" heading)
string(TIMESTAMP today "%Y-%m-%d" UTC)
file(WRITE "${OUTPUT}" ".TH ${heading} 6 ${today} \"Pileup ${VERSION}\"\n.ad l\n.nh\n"
  ".SH NAME\n${name} \\- ${SUMMARY}\n")
describe()
file(APPEND "${OUTPUT}" ".SH EXIT STATUS\n0 when done, 1 after a failure, 2 for bad arguments or input.\n"
  ".SH SEE ALSO\n.BR pileup\\-server (6),\n.BR pileup\\-bots (6),\n.BR pileup\\-client (6),\n"
  "and the manual in\n.IR share/doc/pileup\\-server .\n")
