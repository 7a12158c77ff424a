/* A pack as eight registers of one GPU thread: 16 bytes of bf16, or twice that of float. */
#include <cuda_bf16.h>

#define INLINE static __device__ __forceinline__
#define PACK 8

struct pack {
	float v[PACK];
};

#define EVERY(i) _Pragma("unroll") for (int i = 0; i < PACK; i++)
#define RETURN_PACK(expression) \
	pack result; \
	EVERY (i) \
		result.v[i] = (expression); \
	return result

#define OPERATOR(sign) \
	INLINE pack operator sign(pack a, pack b) \
	{ \
		RETURN_PACK(a.v[i] sign b.v[i]); \
	} \
	INLINE pack operator sign(pack a, float b) \
	{ \
		RETURN_PACK(a.v[i] sign b); \
	} \
	INLINE pack operator sign(float a, pack b) \
	{ \
		RETURN_PACK(a sign b.v[i]); \
	} \
	template <class T> INLINE void operator sign##=(pack &a, T b) \
	{ \
		a = a sign b; \
	}
OPERATOR(+)
OPERATOR(-)
OPERATOR(*)
OPERATOR(/)

#define PACK_FUNCTION(signature, expression) \
	INLINE pack signature \
	{ \
		RETURN_PACK(expression); \
	}
PACK_FUNCTION(splat(float value), value)
PACK_FUNCTION(first_values(int count, pack x, float otherwise), i < count ? x.v[i] : otherwise)
PACK_FUNCTION(swap_pairs(pack x), x.v[i ^ 1])
PACK_FUNCTION(sign(pack x), (float)((x.v[i] > 0) - (x.v[i] < 0)))
PACK_FUNCTION(square_root(pack x), sqrtf(x.v[i]))
PACK_FUNCTION(larger(pack a, pack b), fmaxf(a.v[i], b.v[i]))
PACK_FUNCTION(power_of_two(pack x), exp2f(x.v[i]))

INLINE float load_one(enum storage storage, const void *array, long at)
{
	return storage == F32 ? ((const float *)array)[at]
			      : __bfloat162float(((const __nv_bfloat16 *)array)[at]);
}

INLINE void store_one(enum storage storage, void *array, long at, float value)
{
	if (storage == F32)
		((float *)array)[at] = value;
	else
		((__nv_bfloat16 *)array)[at] = __float2bfloat16(value);
}

INLINE pack load(enum storage storage, bool whole, const void *array, long at, int span)
{
	if (!whole) {
		RETURN_PACK(i < span ? load_one(storage, array, at + i) : 0);
	}
	if (storage == F32) {
		const float4 *from = (const float4 *)((const float *)array + at);
		const float4 a = from[0], b = from[1];
		return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
	}
	const uint4 bits = *(const uint4 *)((const uint16_t *)array + at);
	const unsigned pairs[] = {bits.x, bits.y, bits.z, bits.w};
	RETURN_PACK(__uint_as_float(i % 2 ? pairs[i / 2] & 0xffff0000 : pairs[i / 2] << 16));
}

INLINE unsigned bf16_pair(const pack &x, int pair)
{
	const __nv_bfloat162_raw both = __floats2bfloat162_rn(x.v[2 * pair], x.v[2 * pair + 1]);
	return both.x | (unsigned)both.y << 16;
}

INLINE void store(enum storage storage, bool whole, void *array, long at, int span, pack x)
{
	if (!whole) {
		EVERY (i)
			if (i < span)
				store_one(storage, array, at + i, x.v[i]);
	} else if (storage == F32) {
		float4 *to = (float4 *)((float *)array + at);
		to[0] = {x.v[0], x.v[1], x.v[2], x.v[3]};
		to[1] = {x.v[4], x.v[5], x.v[6], x.v[7]};
	} else {
		*(uint4 *)((uint16_t *)array + at) = {bf16_pair(x, 0), bf16_pair(x, 1),
						      bf16_pair(x, 2), bf16_pair(x, 3)};
	}
}
