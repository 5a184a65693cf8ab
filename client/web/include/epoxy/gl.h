// Stands for libepoxy, which loads OpenGL on a desktop. WebGL2's functions are simply linked.
#pragma once

#include <GLES3/gl3.h>

// It needs the one above.
#include <GLES2/gl2ext.h>
#include <SDL_video.h>

inline bool epoxy_has_gl_extension(const char* name) { return SDL_GL_ExtensionSupported(name); }
