#include "path_tracer.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  Vector origin, direction;
} Ray;

typedef struct {
  float distance;
  Vector place, normal, albedo;
  bool is_mirror;
} Hit;

enum { kBounces = 5, kWallCount = 6, kBallCount = 3 };

static const float kPi = 3.14159265f;
static const float kNearest = 1e-3f;

// The first is the floor, and the second the ceiling.
static const struct {
  Vector normal;
  float offset;
  Vector albedo;
} kWalls[kWallCount] = {
    {{0, 1, 0}, 0, {0.75f, 0.72f, 0.65f}},  {{0, -1, 0}, 3, {0.75f, 0.75f, 0.75f}},
    {{1, 0, 0}, 2.2f, {0.7f, 0.14f, 0.1f}}, {{-1, 0, 0}, 2.2f, {0.12f, 0.4f, 0.6f}},
    {{0, 0, 1}, 2, {0.72f, 0.72f, 0.72f}},  {{0, 0, -1}, 6, {0.5f, 0.5f, 0.5f}}};

static const struct {
  Vector centre;
  float radius;
  Vector albedo;
  bool is_mirror;
} kBalls[kBallCount] = {{{-0.95f, 0.75f, -0.7f}, 0.75f, {0.92f, 0.92f, 0.92f}, true},
                        {{1.05f, 0.6f, 0}, 0.6f, {0.85f, 0.6f, 0.15f}, false},
                        {{-0.1f, 0.28f, 0.7f}, 0.28f, {0.2f, 0.65f, 0.3f}, false}};

// The lamp is a square in the middle of the ceiling.
static const float kLampSide = 1.3f;
static const Vector kLampRadiance = {9, 8.2f, 7};

static Vector Add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector Mul(Vector a, Vector b) { return (Vector){a.x * b.x, a.y * b.y, a.z * b.z}; }
static Vector Scale(Vector a, float k) { return Mul(a, (Vector){k, k, k}); }
static Vector Sub(Vector a, Vector b) { return Add(a, Scale(b, -1)); }
static float Dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector Unit(Vector a) { return Scale(a, 1 / sqrtf(Dot(a, a))); }
static Vector Mix(Vector a, Vector b, float share) { return Add(a, Scale(Sub(b, a), share)); }

// From 0 to 1, by Knuth's linear congruential generator.
static float Random(uint64_t* state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (float)(*state >> 40U) / 0x1p24f;
}

static Hit Intersect(Ray ray) {
  Hit hit = {.distance = 1e3f};
  for (int i = 0; i < kWallCount; ++i) {
    const float approach = -Dot(ray.direction, kWalls[i].normal);
    const float distance = (Dot(ray.origin, kWalls[i].normal) + kWalls[i].offset) / approach;
    if (approach <= 0 || distance >= hit.distance) continue;
    hit = (Hit){.distance = distance, .normal = kWalls[i].normal, .albedo = kWalls[i].albedo};
  }
  hit.place = Add(ray.origin, Scale(ray.direction, hit.distance));
  const long square = lroundf(2.5f * hit.place.x) + lroundf(2.5f * hit.place.z);
  if (hit.normal.y > 0 && square % 2 != 0) hit.albedo = Scale(hit.albedo, 0.3f);

  for (int i = 0; i < kBallCount; ++i) {
    const Vector to_centre = Sub(kBalls[i].centre, ray.origin);
    const float middle = Dot(to_centre, ray.direction), radius = kBalls[i].radius;
    const float depth = middle * middle - Dot(to_centre, to_centre) + radius * radius;
    if (depth < 0) continue;
    const float distance = middle - sqrtf(depth);
    if (distance < kNearest || distance >= hit.distance) continue;
    const Vector place = Add(ray.origin, Scale(ray.direction, distance));
    const Vector normal = Unit(Sub(place, kBalls[i].centre));
    hit = (Hit){distance, place, normal, kBalls[i].albedo, kBalls[i].is_mirror};
  }
  return hit;
}

static bool IsLamp(Hit hit) {
  const float from_middle = fmaxf(fabsf(hit.place.x), fabsf(hit.place.z));
  return hit.place.y > kWalls[1].offset - kNearest && from_middle < kLampSide / 2;
}

// What a white surface would reflect of the light that comes straight from the lamp.
static Vector LampLight(Hit hit, uint64_t* random) {
  Vector spot = {.y = kWalls[1].offset};
  spot.x = kLampSide * (Random(random) - 0.5f);
  spot.z = kLampSide * (Random(random) - 0.5f);
  const Vector gap = Sub(spot, hit.place);
  const Ray ray = {hit.place, Unit(gap)};
  const float facing = Dot(ray.direction, hit.normal);
  if (facing <= 0 || !IsLamp(Intersect(ray))) return (Vector){0, 0, 0};
  const float solid_angle = kLampSide * kLampSide * ray.direction.y / Dot(gap, gap);
  return Scale(kLampRadiance, facing * solid_angle / kPi);
}

// The normal plus a random unit vector is spread by the cosine, as matt reflection is.
static Vector Scattered(Vector normal, uint64_t* random) {
  const float z = 2 * Random(random) - 1, ring = sqrtf(1 - z * z);
  const float angle = 2 * kPi * Random(random);
  return Unit(
      Add(Scale(normal, 1 + kNearest), (Vector){ring * cosf(angle), ring * sinf(angle), z}));
}

// The guides are those of the first matt surface, so that they show what a mirror does.
static Pixel Trace(Ray ray, uint64_t* random) {
  Pixel sample = {.color = {0, 0, 0}};
  Vector weight = {1, 1, 1};
  bool has_scattered = false, has_sampled_lamp = false;
  for (int bounce = 0; bounce < kBounces; ++bounce) {
    const Hit hit = Intersect(ray);
    if (!has_scattered) {
      sample.albedo = Mul(weight, hit.albedo);
      sample.normal = hit.normal;
    }
    if (IsLamp(hit)) {
      if (!has_sampled_lamp) sample.color = Add(sample.color, Mul(weight, kLampRadiance));
      break;
    }
    weight = Mul(weight, hit.albedo);
    ray.origin = hit.place;
    has_sampled_lamp = !hit.is_mirror;
    if (hit.is_mirror) {
      ray.direction = Sub(ray.direction, Scale(hit.normal, 2 * Dot(ray.direction, hit.normal)));
    } else {
      sample.color = Add(sample.color, Mul(weight, LampLight(hit, random)));
      ray.direction = Scattered(hit.normal, random);
      has_scattered = true;
    }
  }
  return sample;
}

void AddSample(int width, int height, Pixel* film, int done) {
  uint64_t random = 0x9E3779B97F4A7C15U * (done + 1);
  const float share = 1.f / (float)(done + 1);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, ++film) {
      Vector aim = {.z = -1.35f * (float)height};
      aim.x = (float)x + Random(&random) - (float)width / 2;
      aim.y = (float)height / 2 - (float)y - Random(&random);
      const Pixel sample = Trace((Ray){{0, 1.45f, 5.2f}, Unit(aim)}, &random);
      film->color = Mix(film->color, sample.color, share);
      film->albedo = Mix(film->albedo, sample.albedo, share);
      film->normal = Mix(film->normal, sample.normal, share);
    }
  }
}
