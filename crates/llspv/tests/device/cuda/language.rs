//! Ids, address spaces and arguments.

use llspv_testkit::run::{Arg, Range};

use super::on_every_route;

#[test]
fn each_thread_knows_its_place() {
    let source = r#"
        extern "C" __global__ void test(unsigned *out) {
            unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
            unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
            unsigned id = block * blockDim.x * blockDim.y * blockDim.z + thread;
            out[id] = id + 1000 * gridDim.z;
        }"#;
    on_every_route(source, |program| {
        let mut out = [0u32; 576];
        program.run("test", Range::new([8, 9, 8]).local([4, 3, 2]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, std::array::from_fn(|id| id as u32 + 4000));
    });
}

#[test]
fn one_function_reads_every_kind_of_memory() {
    let source = r#"
        struct Pair { int values[2]; };
        __constant__ int constants[2] = {1, 2};
        __device__ int variables[2] = {10, 20};
        extern __shared__ int dynamic[];
        __device__ __attribute__((noinline)) int pick(const int *values, int at) { return values[at]; }
        __device__ __attribute__((noinline)) void fill(int at) { dynamic[at] = 100000 * (at + 1); }
        extern "C" __global__ void test(int *out, Pair pair) {
            __shared__ int fixed[2];
            int own = threadIdx.x, other = 1 - own, stack[2] = {100, 200};
            fixed[own] = 10000 * (own + 1);
            fill(own);
            pair.values[own] = 0;
            __syncthreads();
            out[own] = pick(constants, other) + pick(variables, other) + pick(stack, other) + pick(pair.values, other)
                + pick(fixed, other) + pick(dynamic, other) + pick(out, 2);
        }"#;
    on_every_route(source, |program| {
        let mut out = [0, 0, 7_000_000];
        let args = [Arg::buffer(&mut out), Arg::value([1000, 2000]), Arg::Local(8)];
        program.run("test", Range::new([2]).local([2]), args).unwrap();
        assert_eq!(out, [7_222_222, 7_111_111, 7_000_000]);
    });
}

#[test]
fn a_pointer_knows_its_memory_and_keeps_it_in_a_struct() {
    let source = r#"
        struct Span { int *start; };
        __device__ void operator delete(void *memory) noexcept { free(memory); }
        __device__ void operator delete(void *memory, size_t) noexcept { free(memory); }
        struct Shape {
            virtual __device__ ~Shape() {}
            virtual __device__ int sides() const = 0;
        };
        struct Square : Shape { __device__ int sides() const override { return 4; } };
        struct Polygon : Shape {
            Span span;
            __device__ int sides() const override { return *span.start; }
        };
        __device__ __attribute__((noinline)) int kind(int *pointer) { return 10 * __isShared(pointer) + __isGlobal(pointer); }
        __device__ __attribute__((noinline)) int sides(const Shape &shape) { return shape.sides(); }
        static __global__ void test(int *out, bool is_square) {
            __shared__ int shared;
            int own = 3;
            shared = 5;
            __syncthreads();
            Polygon polygon;
            polygon.span = {threadIdx.x == 0 ? out + 3 : threadIdx.x == 1 ? &shared : &own};
            Square square;
            int kinds[] = {kind(out), kind(&shared), kind(&own)};
            out[threadIdx.x] = 100 * sides(is_square ? (Shape &)square : polygon) + kinds[threadIdx.x];
            if (threadIdx.x == 0) out[0] += __isLocal(polygon.span.start);
            for (long long start = clock64(); clock64() - start < 1000;) {}
        }
        void host() { test<<<1, 3>>>(nullptr, true); }"#;
    on_every_route(source, |program| {
        for (is_square, expected) in [(0u8, [701, 510, 300, 7]), (1, [401, 410, 400, 7])] {
            let mut out = [0, 0, 0, 7];
            program.run("test", Range::new([3]), [Arg::buffer(&mut out), Arg::value(is_square)]).unwrap();
            assert_eq!(out, expected);
        }
    });
}
