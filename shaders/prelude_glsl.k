// The dialect that every kernel is written in, as GLSL.
//
// The device defines, as each applies: HAS_FLOAT16_ARITHMETIC, HAS_FLOAT64, HAS_INTEGER_DOT,
// HAS_SUBGROUP_SHUFFLE, USES_MATRIX_UNITS and ARGUMENTS_IN_BUFFER. It also sets the execution modes
// that keep NaN, infinities and denormals. Functions and pointer types come from maths/, through
// `LibraryFor`.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#ifdef HAS_FLOAT16_ARITHMETIC
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require

// Values are computed in these types, and in bool.
#define f32 float
#define f64 double
#define i32 int
#define u32 uint
#define i64 int64_t
#define u64 uint64_t
// These are only loaded, stored and converted to and from the types above.
#define f16 float16_t
#define i16 int16_t
#define u16 uint16_t
#define i8 int8_t
#define u8 uint8_t
// Four of a type, with members x, y, z and w. Only loaded, stored, built and taken apart.
#define f32x4 vec4
#define f16x4 f16vec4
#define i32x4 ivec4
#define u32x4 uvec4
#define f64x4 dvec4
#define i64x4 i64vec4
#define u64x4 u64vec4
#define u64x2 u64vec2
// Without HAS_FLOAT16_ARITHMETIC no variable holds an f16 or an f16x4: convert as you load and
// store, as in `f32x4(p.v[i])` and `p.v[i] = f16x4(f32x4(a, b, c, d))`.

// Literals are 1.0f or F32(1.0), F64(1.0), 1, 1u, 1l and 1ul.
// glslang cannot paste a suffix on, but it reads every literal at full precision. A test pins that.
#define F64(literal) double(literal)
#define F32(literal) float(literal)

// An argument of type T_p points to an array: `P.x.v[i]`. `T_p(address)` makes one from a u64.
#define POINTER(T, name, bytes) \
  layout(buffer_reference, std430, buffer_reference_align = bytes) buffer name { T v[]; };

#define address_of(pointer) u64(pointer)

// The arguments, `P`, are laid out as a C struct of 4- and 8-byte members.
#ifdef ARGUMENTS_IN_BUFFER
#define ARGUMENTS(members) \
  layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Arguments { members }; \
  layout(push_constant) uniform Push { Arguments P; };
#else
#define ARGUMENTS(members) layout(push_constant, std430) uniform Arguments { members } P;
#endif

#define KERNEL(threads) layout(local_size_x = threads) in; void main()
#define THREAD i32(gl_LocalInvocationID.x)
// A launch of more than 65,535 workgroups is folded into a second axis.
#define GROUP (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define SHARED shared
#define UNROLL [[unroll]]
#define NO_UNROLL [[dont_unroll]]
// Marks a variable whose + - * / must be neither reordered, contracted nor folded (as x - x is to 0
// otherwise). It does not reach into fma or any other call.
#define PRECISE precise
// Whether / is correctly rounded.
#define HAS_EXACT_DIVISION false
// Whether a conversion to float16 and back is sure to round to nearest.
#define KEEPS_CONVERSIONS false
#define atomic_min atomicMin
// Scalars also have abs, ceil, floor, fma, isnan, max, min and sqrt, as C++ has.
#define round_even roundEven
// The hardware's 2^x, which is good to about 20 bits, and may flush a denormal result.
#define fast_exp2 exp2
// Of floats: NaN if either is. The second test folds away where b is a constant, as in a ReLU.
#define min_or_nan(a, b) (a >= b || isnan(b) ? b : a)
#define max_or_nan(a, b) (a <= b || isnan(b) ? b : a)

#define bits_of_f32 floatBitsToUint
#define f32_of_bits uintBitsToFloat
#define bits_of_f64 doubleBitsToUint64
#define f64_of_bits uint64BitsToDouble
// Two float16 values in a u32, from and to f32. Only with float16 arithmetic is the rounding sure.
#ifdef HAS_FLOAT16_ARITHMETIC
#define pack_f16(low, high) packFloat2x16(f16vec2(low, high))
#define low_f16(pair) f32(unpackFloat2x16(pair).x)
#define high_f16(pair) f32(unpackFloat2x16(pair).y)
#else
#define pack_f16(low, high) packHalf2x16(vec2(low, high))
#define low_f16(pair) unpackHalf2x16(pair).x
#define high_f16(pair) unpackHalf2x16(pair).y
#endif

// c, plus the dot product of the four int8 in the i32 a with those in b.
#ifdef HAS_INTEGER_DOT
#extension GL_EXT_spirv_intrinsics : require
// OpSDot, with the capabilities DotProduct and DotProductInput4x8BitPacked.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6019, 6018], id = 4450)
int packed_dot(int a, int b, spirv_literal int format);
#define dot_bytes(a, b, c) (packed_dot(a, b, 0) + c)
#else
#define BYTES(a, b, at) bitfieldExtract(a, at, 8) * bitfieldExtract(b, at, 8)
#define dot_bytes(a, b, c) (BYTES(a, b, 0) + BYTES(a, b, 8) + BYTES(a, b, 16) + BYTES(a, b, 24) + c)
#endif

#ifdef HAS_SUBGROUP_SHUFFLE
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#define SUBGROUP_SIZE i32(gl_SubgroupSize)
#define SUBGROUP i32(gl_SubgroupID)
#define LANE i32(gl_SubgroupInvocationID)
#define shuffle_xor(value, mask) subgroupShuffleXor(value, u32(mask))
#endif

#ifdef USES_MATRIX_UNITS
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#endif
