/* Eight floats at once, at any address, for loops that the compiler cannot arrange. */
#ifndef LAB_SIMD_H
#define LAB_SIMD_H

enum { LANES = 8 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef int int_lanes __attribute__((vector_size(LANES * sizeof(int))));

#define LOAD(from) (*(const lanes *)(from))
#define TOTAL(v) ((((v)[0] + (v)[4]) + ((v)[2] + (v)[6])) + (((v)[1] + (v)[5]) + ((v)[3] + (v)[7])))
#define SELECT(mask, yes, no) ((lanes)(((int_lanes)(yes) & (mask)) | ((int_lanes)(no) & ~(mask))))

#endif
