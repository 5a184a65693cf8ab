// The level's mesh. One of the macros tested below says what to paint on it.

#ifdef VERTEX
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec2 in_uv;
layout(location = 2) in vec4 in_colour;
uniform vec3 origin;
out vec3 position;
out vec2 uv;
out vec3 tint;

void main() {
  position = origin + in_position;
  uv = in_uv;
  tint = to_linear(in_colour.rgb);
  gl_Position = view_projection * vec4(position, 1.0);
}
#else
in vec3 position;
in vec2 uv;
in vec3 tint;
uniform sampler2D image;

const vec3 kWhitePaint = vec3(0.72, 0.72, 0.68);

// `place` is in metres across the surface. `fine` and `broad` are noise about zero.
vec3 paint(vec2 place, vec4 fine, vec4 broad, vec3 normal) {
#if defined(TEXTURED)
  vec4 texel = texture(image, uv);
  if (texel.a < 0.3) discard;
  return tint * to_linear(texel.rgb) * 0.7;
#elif defined(ROAD)
  float across = abs(uv.x - 0.5);
  float rubber = smoothstep(0.16, 0.0, abs(across - 0.2)) * (0.6 + broad.g);
  vec3 asphalt = vec3(0.062, 0.064, 0.072) * (1.0 + fine.b * 0.7 + broad.r * 0.5 - rubber * 0.35);
  float lines = band(across - 0.478, 0.008) + band(uv.x - 0.5, 0.006) * stripes(uv.y / 9.0);
  return mix(asphalt, kWhitePaint, lines * (0.88 + fine.b * 0.5));
#elif defined(KERB)
  return mix(vec3(0.55, 0.025, 0.02), kWhitePaint, stripes(uv.y / 3.0)) * (0.95 + fine.r * 0.35);
#elif defined(GRASS)
  vec3 grass = mix(vec3(0.065, 0.15, 0.025), vec3(0.17, 0.23, 0.045), 0.5 + broad.r * 1.3);
  return grass * (1.0 + fine.b * 0.7 + fine.g * 0.45);
#elif defined(DIRT)
  vec3 dirt = mix(vec3(0.19, 0.115, 0.06), vec3(0.36, 0.25, 0.14), 0.5 + broad.r * 1.2);
  return dirt * (1.0 + fine.b * 0.5 + fine.g * 0.5);
#elif defined(ICE)
  return mix(vec3(0.36, 0.54, 0.68), vec3(0.7, 0.8, 0.86), 0.4 + broad.r + band(fine.r, 0.008) * 0.5);
#elif defined(WATER)
  return mix(vec3(0.005, 0.05, 0.1), vec3(0.015, 0.12, 0.16), 0.5 + broad.r);
#elif defined(WALL) || defined(CONCRETE)
  vec2 slab = fract(place / 4.0 + 0.5) - 0.5;
  vec2 reach = max(fwidth(place) / 4.0, 0.005);
  vec2 seams = max(1.0 - abs(slab) / reach, 0.0) * (0.005 / reach);
  float seam = max(seams.x, seams.y * step(0.7, abs(normal.y)));
  return tint * 0.62 * (1.0 + fine.b * 0.2 + fine.r * 0.2 + broad.g * 0.4) * (1.0 - seam * 0.6);
#else
  return tint * 0.7 * (1.0 + fine.b * 0.14 + fine.r * 0.14 + broad.r * 0.25);
#endif
}

void main() {
  // No winding can be trusted, and this normal always faces the camera.
  vec3 normal = normalize(cross(dFdx(position), dFdy(position)));
  vec3 world = position + eye;
  vec3 facing = abs(normal);
  vec2 place = facing.y > 0.6 ? world.xz : (facing.x > facing.z ? world.zy : world.xy);
  vec4 fine = texture(noise, place / 4.0) - 0.5;
  vec4 broad = texture(noise, place / 128.0) - 0.5;

  float sunlit = sunlight_at(position, normal);
  vec3 colour = paint(place, fine, broad, normal) * daylight(normal, sunlit);
#if defined(ICE) || defined(WATER)
  vec3 direction = normalize(position);
  vec3 rippled = normalize(normal + vec3(fine.r + broad.b, 0.0, fine.g + broad.a) * 0.12);
  vec3 mirrored = reflect(direction, rippled);
  mirrored.y = abs(mirrored.y) + 0.1;
  colour = mix(colour, surroundings(normalize(mirrored), sunlit), 0.05 + 0.6 * fresnel(normal, direction));
#endif
  pixel = seen_through_fog(colour, position);
}
#endif
