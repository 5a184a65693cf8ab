// Marks, smoke, sparks and lines. The input is OverlayVertex; the output has alpha multiplied in.

#ifdef VERTEX
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec2 in_fade;
layout(location = 2) in vec4 in_colour;
out vec3 position;
out vec2 fade;
out vec4 colour;

void main() {
  position = in_position;
  fade = in_fade;
  colour = in_colour;
  gl_Position = view_projection * vec4(position, 1.0);
}
#else
in vec3 position;
in vec2 fade;
in vec4 colour;

void main() {
  float cover = smoothstep(0.0, 1.0, 1.0 - dot(fade, fade));
  pixel = colour * (cover * (1.0 - fog_at(length(position))));
}
#endif
