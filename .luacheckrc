-- A script defines its callbacks as global functions, and need not use all their arguments.
std = "lua54"
allow_defined_top = true
unused_args = false
ignore = {"131"}
max_line_length = 110
max_comment_line_length = false -- An annotation cannot be wrapped.

-- These replace and describe parts of the standard library.
files["server/game/lua/prelude.lua"] = {globals = {"math", "string", "table"}}
files["server/game/lua/pileup.d.lua"] = {globals = {"math"}}
