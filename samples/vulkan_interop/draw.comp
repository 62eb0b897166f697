// A ball that rolls over a chequered floor, lit by one random ray a pixel.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform writeonly image2D color;
layout(binding = 1, rgba8) uniform writeonly image2D albedo;
layout(binding = 2, rgba16f) uniform writeonly image2D normal;
layout(binding = 3, rgba16f) uniform writeonly image2D motion;
layout(binding = 4, r32f) uniform writeonly image2D depth;
layout(push_constant) uniform Push { uint frame; };

uint seed;
float Random() {
  seed = seed * 747796405u + 2891336453u;
  uint word = ((seed >> ((seed >> 28) + 4u)) ^ seed) * 277803737u;
  return float(word >> 8) / 16777216.0;
}

// The distance to the ball, or less than 0.
float Hit(vec3 from, vec3 along, vec3 centre) {
  float nearest = dot(centre - from, along);
  float inside = 1.0 - dot(centre - from, centre - from) + nearest * nearest;
  return inside < 0.0 ? -1.0 : nearest - sqrt(inside);
}

vec3 CentreAt(float time) { return vec3(sin(time * 0.06), 1, 0); }

// Where the camera sees a direction, in heights of the image from its middle.
vec2 FilmOf(vec3 along) { return (along.xy / -along.z + vec2(0, 0.6)) / vec2(0.8, -0.8); }

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(color);
  if (any(greaterThanEqual(pixel, size))) return;
  seed = (frame * 4096u + uint(pixel.y)) * 9781u + uint(pixel.x) * 6271u;
  vec3 centre = CentreAt(float(frame)), eye = vec3(0, 3, 4);
  vec2 film = (vec2(pixel) + 0.5 - 0.5 * vec2(size)) / float(size.y);
  vec3 along = normalize(vec3(0.8 * film.x, -0.6 - 0.8 * film.y, -1));

  float ball = Hit(eye, along, centre);
  vec3 at = eye + along * (ball > 0.0 ? ball : -eye.y / along.y);
  vec3 facing = ball > 0.0 ? at - centre : vec3(0, 1, 0);
  vec3 paint = ball > 0.0 ? vec3(0.8, 0.2, 0.1) : vec3(0.3 + 0.5 * mod(floor(at.x) + floor(at.z), 2.0));
  vec3 to_light = normalize(vec3(Random(), Random(), Random()) * 1.6 + vec3(-1.4, 0.3, -0.4));
  float light = Hit(at + 0.01 * facing, to_light, centre) > 0.0 ? 0.0 : max(dot(facing, to_light), 0.0);

  imageStore(color, pixel, vec4(paint * (0.05 + 1.5 * light), 1));
  imageStore(albedo, pixel, vec4(paint, 1));
  imageStore(normal, pixel, vec4(facing, 0));
  vec3 before = ball > 0.0 ? CentreAt(float(frame) - 1.0) + facing : at;
  imageStore(motion, pixel, vec4(FilmOf(before - eye) - FilmOf(at - eye), 0, 0));
  imageStore(depth, pixel, vec4(distance(at, eye)));
}
