// What generated kernels are built on.
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define INT64_C(n) n##LL
#define INT64_MIN (-0x7fffffffffffffffLL - 1)
#pragma nv_diag_suppress 177, 550 // Not every label and register is used.
#define INLINE __device__ __forceinline__

// Every kernel begins with this, because its launch may let it start before the kernel ahead of it
// in the stream has ended. It returns once that kernel's writes can be seen.
INLINE void wait_for_earlier_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// A register of the typed form, as in the interpreter. The optimiser takes it apart.
union Slot {
    int64_t i;
    uint64_t u;
    double f;
    INLINE Slot() : u(0) {}
    INLINE Slot(int value) : i(value) {}
    INLINE Slot(unsigned value) : u(value) {}
    INLINE Slot(int64_t value) : i(value) {}
    INLINE Slot(uint64_t value) : u(value) {}
    INLINE Slot(double value) : f(value) {}
    INLINE Slot(const void *value) : u((uint64_t)value) {}
};

// The interpreter computes a Float32 as a double and rounds it. Holding it as a float lets the
// optimiser see that single precision gives the same result.
struct Single {
    float value = 0;
    INLINE operator Slot() const { return Slot((double)value); }
    INLINE void operator=(Slot slot) { value = (float)slot.f; }
};

INLINE Slot COUNT_ONES(Slot b) { return __popcll(b.u); }
INLINE Slot LEADING_ZEROS(Slot b) { return __clzll(b.i); }
INLINE Slot TRAILING_ZEROS(Slot b) { return __clzll(__brevll(b.u)); }
INLINE Slot FLOAT32_TO_BITS(Slot b) { return __float_as_uint((float)b.f); }
INLINE Slot BITS_TO_FLOAT32(Slot b) { return __uint_as_float((unsigned)b.u); }
INLINE Slot DIVIDE_BY_POWER(Slot b, Slot c) { return b.i / (1LL << c.u); }
INLINE Slot REMAINDER_BY_POWER(Slot b, Slot c) { return b.i % (1LL << c.u); }
INLINE Slot MULTIPLY_HIGH(Slot b, Slot c) { return __umul64hi(b.u, c.u); }

// The optimiser would take a Float32 through double precision here.
template <class T> INLINE Slot to_signed(T b) { return fabs(b) < (T)0x1p63 ? (int64_t)b : INT64_MIN; }
INLINE Slot FLOAT_TO_SIGNED(Slot b) { return to_signed(b.f); }
INLINE Slot FLOAT_TO_SIGNED(Single b) { return to_signed(b.value); }

struct Access {
    Slot index, length;
};

// Whether an index that is linear in a loop's counter stays in bounds from its first value to its
// last. With a small step and a small count it cannot wrap around in between.
template <class F> INLINE bool stays_inside(Slot first, Slot last, F at)
{
    Access start = at(first), end = at(last);
    uint64_t step = at(first.u + 1).index.u - start.index.u;
    return last.u - first.u < 1u << 31 && step + (1u << 30) < 1u << 31 && start.length.i >= 0 &&
           start.index.u < start.length.u && end.index.u < start.length.u;
}

extern __shared__ __align__(16) char dynamic_shared[];
INLINE unsigned dynamic_shared_bytes()
{
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

template <class T> INLINE T atomic_add(T *p, T x) { return atomicAdd(p, x); }
template <class T> INLINE T atomic_min(T *p, T x) { return atomicMin(p, x); }
template <class T> INLINE T atomic_max(T *p, T x) { return atomicMax(p, x); }
INLINE int64_t atomic_add(int64_t *p, int64_t x) { return atomicAdd((uint64_t *)p, x); }
template <class T> INLINE T atomic_sub(T *p, T x) { return atomic_add(p, (T)-x); }

INLINE unsigned lane_id()
{
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

__device__ CudaFailure *failure;

// A call, even one that is never made, would cost the kernel's loops their best registers.
INLINE void report(const char *text, int64_t index, int64_t length)
{
    if (atomicExch(&failure->failed, 1))
        return;
    uint3 at[] = {threadIdx, blockIdx};
    for (int i = 0; i < 2; i++) {
        int *to = i ? failure->block : failure->thread;
        to[0] = at[i].x + 1, to[1] = at[i].y + 1, to[2] = at[i].z + 1;
    }
    failure->index = index;
    failure->length = length;
#pragma unroll 1
    for (int i = 0; (failure->text[i] = text[i]); i++) {
    }
    __threadfence_system();
}

INLINE void fail(const char *text, int64_t index = 0, int64_t length = -1)
{
    report(text, index, length);
    asm volatile("exit;");
    __builtin_unreachable();
}
#define out_of_bounds(place, index, length) fail("BoundsError" place, index, length)
