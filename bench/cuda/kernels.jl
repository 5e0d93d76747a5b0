# Generated kernels beside the same kernels in CUDA C, which NVRTC compiles with its defaults and
# which check no bounds. Each time is the least of 20 launches.
using CUDA, Printf

const source = """
    extern "C" __global__ void add(float *c, const float *a, const float *b, long long n) {
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) c[i] = a[i] + b[i];
    }
    extern "C" __global__ void sum(float *total, const float *v, long long n) {
        __shared__ float partial[256];
        int t = threadIdx.x;
        long long i = (long long)blockIdx.x * blockDim.x + t;
        partial[t] = i < n ? v[i] : 0;
        for (int width = 128; width > 0; width /= 2) {
            __syncthreads();
            if (t < width) partial[t] += partial[t + width];
        }
        if (t == 0) total[blockIdx.x] = partial[0];
    }
    extern "C" __global__ void multiply(float *c, const float *a, const float *b, long long n) {
        __shared__ float left[256], right[256];
        int x = threadIdx.x, y = threadIdx.y;
        long long row = blockIdx.x * 16 + x, column = blockIdx.y * 16 + y;
        float total = 0;
        for (long long start = 0; start < n; start += 16) {
            left[x + y * 16] = a[row + (start + y) * n];
            right[x + y * 16] = b[start + x + column * n];
            __syncthreads();
            for (int k = 0; k < 16; k++) total += left[x + k * 16] * right[k + y * 16];
            __syncthreads();
        }
        c[row + column * n] = total;
    }
    extern "C" __global__ void multiply_simply(float *c, const float *a, const float *b, long long n) {
        long long row = blockIdx.x * 16 + threadIdx.x, column = blockIdx.y * 16 + threadIdx.y;
        float total = 0;
        for (long long k = 0; k < n; k++) total += a[row + k * n] * b[k + column * n];
        c[row + column * n] = total;
    }
    extern "C" __global__ void smooth(float *out, const float *in, long long n) {
        long long x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = x + y * n;
        if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
    extern "C" __global__ void histogram(float *counts, const float *v, long long n) {
        __shared__ int bins[256];
        bins[threadIdx.x] = 0;
        __syncthreads();
        for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
            atomicAdd(&bins[(int)(v[i] * 256)], 1);
        __syncthreads();
        counts[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x];
    }
    extern "C" __global__ void mandelbrot(float *out, long long n) {
        long long x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
        float cr = 3.0f * x / n - 2.0f, ci = 2.0f * y / n - 1.0f, r = 0, i = 0;
        int turns = 0;
        for (; turns < 256 && r * r + i * i <= 4.0f; turns++) {
            float next = r * r - i * i + cr;
            i = 2.0f * r * i + ci;
            r = next;
        }
        out[x + y * n] = turns;
    }
    """

index() = (blockIdx().x - 1) * blockDim().x + threadIdx().x

function add(c, a, b, n)
    i = index()
    i <= n && (c[i] = a[i] + b[i])
    return
end

function sum_blocks(total, v, n)
    partial = CuStaticSharedArray(Float32, 256)
    t, i = threadIdx().x, index()
    partial[t] = i <= n ? v[i] : 0.0f0
    width = 128
    while width > 0
        sync_threads()
        t <= width && (partial[t] += partial[t+width])
        width ÷= 2
    end
    t == 1 && (total[blockIdx().x] = partial[1])
    return
end

function multiply(c, a, b, n)
    left, right = CuStaticSharedArray(Float32, 256), CuStaticSharedArray(Float32, 256)
    x, y = threadIdx().x, threadIdx().y
    row, column = (blockIdx().x - 1) * 16 + x, (blockIdx().y - 1) * 16 + y
    total, start = 0.0f0, 0
    while start < n
        left[x+(y-1)*16] = a[row+(start+y-1)*n]
        right[x+(y-1)*16] = b[start+x+(column-1)*n]
        sync_threads()
        for k in 1:16
            total = muladd(left[x+(k-1)*16], right[k+(y-1)*16], total)
        end
        sync_threads()
        start += 16
    end
    c[row+(column-1)*n] = total
    return
end

function multiply_simply(c, a, b, n)
    row, column = (blockIdx().x - 1) * 16 + threadIdx().x, (blockIdx().y - 1) * 16 + threadIdx().y
    total = 0.0f0
    for k in 1:n
        total = muladd(a[row+(k-1)*n], b[k+(column-1)*n], total)
    end
    c[row+(column-1)*n] = total
    return
end

function smooth(out, in, n)
    x, y = (blockIdx().x - 1) * 16 + threadIdx().x, (blockIdx().y - 1) * 16 + threadIdx().y
    i = x + (y - 1) * n
    if 1 < x < n && 1 < y < n
        out[i] = 0.2f0 * (in[i] + in[i-1] + in[i+1] + in[i-n] + in[i+n])
    end
    return
end

function histogram(counts, v, n)
    bins, t = CuStaticSharedArray(Int32, 256), threadIdx().x
    bins[t] = 0
    sync_threads()
    for i in index():gridDim().x*blockDim().x:n
        CUDA.@atomic bins[unsafe_trunc(Int32, v[i] * 256)+1] += 1
    end
    sync_threads()
    counts[(blockIdx().x-1)*256+t] = bins[t]
    return
end

function mandelbrot(out, n)
    x, y = (blockIdx().x - 1) * 16 + threadIdx().x, (blockIdx().y - 1) * 16 + threadIdx().y
    cr, ci = 3.0f0 * (x - 1) / n - 2.0f0, 2.0f0 * (y - 1) / n - 1.0f0
    r, i, turns = 0.0f0, 0.0f0, 0
    while turns < 256 && r * r + i * i <= 4.0f0
        r, i = r * r - i * i + cr, 2.0f0 * r * i + ci
        turns += 1
    end
    out[x+(y-1)*n] = turns
    return
end

function compare(image, name, f, result, inputs...; threads, blocks)
    twin, other = CuFunction(image, name), copy(result)
    types = map(x -> x isa CuArray ? CuPtr{Float32} : Int, (result, inputs...))
    written = minimum(_ -> CUDA.@elapsed(cudacall(twin, types, other, inputs...; threads, blocks)), 1:20)
    generated = minimum(_ -> CUDA.@elapsed(@cuda threads=threads blocks=blocks f(result, inputs...)), 1:20)
    # CUDA C fuses products with sums, which moves a few points at the edge of the Mandelbrot set.
    @assert count(Array(result) .!= Array(other)) <= (f === mandelbrot) * length(result) ÷ 100
    @printf("%-16s CUDA C %8.1f us   generated %8.1f us   ratio %.2f\n", name, 1e6written, 1e6generated, generated / written)
end

function main()
    version = capability(device())
    image = CuModule(CUDA.nvrtc(source, "-arch=sm_$(version.major)$(version.minor)").cubin)
    n, side = 2^26, 2048
    a, b = CUDA.rand(n), CUDA.rand(n)
    compare(image, "add", add, CUDA.zeros(n), a, b, n; threads=256, blocks=n ÷ 256)
    compare(image, "sum", sum_blocks, CUDA.zeros(n ÷ 256), a, n; threads=256, blocks=n ÷ 256)
    shape = (threads=(16, 16), blocks=(side ÷ 16, side ÷ 16))
    compare(image, "multiply", multiply, CUDA.zeros(side^2), a, b, side; shape...)
    compare(image, "multiply_simply", multiply_simply, CUDA.zeros(side^2), a, b, side; shape...)
    compare(image, "histogram", histogram, CUDA.zeros(1024 * 256), a, n; threads=256, blocks=1024)
    shape = (threads=(16, 16), blocks=(512, 512))
    compare(image, "smooth", smooth, CUDA.zeros(8192^2), a, 8192; shape...)
    compare(image, "mandelbrot", mandelbrot, CUDA.zeros(8192^2), 8192; shape...)
end
main()
