// Each call has the overload that `-r` chooses, so clang's own names are the ones expected back.
#include <opencl-c.h>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define KEEP(value) do { volatile __typeof__(value) kept = (value); } while (0)

void math(float4 x, double d, half2 h, int4 i, uint4 u, char c, uchar b, float4 *p, int4 *q) {
  KEEP(sin(x)); KEEP(native_exp2(x)); KEEP(fma(d, d, d)); KEEP(fabs(h)); KEEP(ldexp(x, i)); KEEP(nan(u));
  KEEP(fract(x, p)); KEEP(remquo(x, x, q)); KEEP(clamp(x, x, x)); KEEP(max(x, x)); KEEP(dot(x, x)); KEEP(cross(x, x));
  KEEP(abs(i)); KEEP(abs(u)); KEEP(min(i, i)); KEEP(mad_sat(u, u, u)); KEEP(upsample(c, b)); KEEP(upsample(b, b));
  KEEP(shuffle2(x, x, u)); KEEP(select(x, x, i)); KEEP(popcount(i)); KEEP(isnan(x)); KEEP(signbit(d));
  KEEP(convert_uchar4_sat_rte(x)); KEEP(convert_float4_rtn(u)); KEEP(convert_int4_sat(u)); KEEP(convert_char4_sat(i));
  KEEP(bitfield_insert(i, i, 1, 2)); KEEP(bitfield_extract_signed(i, 1, 2));
  KEEP(dot((char4)c, (uchar4)b)); KEEP(dot_acc_sat_4x8packed_uu_uint(u.x, u.y, u.z));
}

void memory(global float4 *g, local uint2 *l, constant short *c, global half *h, float3 x, double d, int *any) {
  KEEP(vload8(1, c)); KEEP(vload_half(1, (half *)h)); KEEP(vloada_half3(1, (half *)h)); KEEP(get_fence((const void *)any));
  vstore3(x, 1, (float *)g); vstore_half_rtz(d, 1, (half *)h); vstorea_half3_rtp(x, 1, (half *)h); prefetch(g, 2);
  event_t done = async_work_group_strided_copy(l, (global uint2 *)g, 4, 2, 0);
  wait_group_events(1, &done);
  KEEP(to_global(any)); KEEP(to_local(any)); KEEP(to_private(any)); printf("%d", 1);
  KEEP(intel_sub_group_block_read_us4((global ushort *)g)); intel_sub_group_block_write2((global uint *)g, *l);
}

void ids(void) {
  KEEP(get_global_id(1)); KEEP(get_local_size(2)); KEEP(get_work_dim()); KEEP(get_global_linear_id());
  KEEP(get_sub_group_local_id()); KEEP(get_sub_group_lt_mask());
}

void order(atomic_int *i, atomic_ulong *u, atomic_flag *flag, int *expected) {
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  atomic_store_explicit(i, 1, memory_order_release, memory_scope_device);
  KEEP(atomic_load_explicit(i, memory_order_acquire, memory_scope_device));
  KEEP(atomic_fetch_max_explicit(u, 2, memory_order_relaxed, memory_scope_device));
  KEEP(atomic_compare_exchange_strong_explicit(i, expected, 1, memory_order_acq_rel, memory_order_relaxed, memory_scope_device));
  KEEP(atomic_flag_test_and_set_explicit(flag, memory_order_acquire, memory_scope_device));
}

void groups(int i, uint u, float x, uint4 ballot, size_t id) {
  KEEP(work_group_all(i)); KEEP(work_group_broadcast(x, id, id)); KEEP(work_group_scan_exclusive_max(u));
  KEEP(sub_group_any(i)); KEEP(sub_group_broadcast(i, 1)); KEEP(sub_group_reduce_add(x)); KEEP(sub_group_elect());
  KEEP(sub_group_ballot(i)); KEEP(sub_group_ballot_bit_extract(ballot, u)); KEEP(sub_group_ballot_inclusive_scan(ballot));
  KEEP(sub_group_non_uniform_scan_inclusive_mul(i)); KEEP(sub_group_non_uniform_reduce_logical_xor(i));
  KEEP(sub_group_clustered_reduce_min(u, 4)); KEEP(sub_group_shuffle_xor(x, u)); KEEP(sub_group_clustered_rotate(i, i, 4));
  KEEP(sub_group_non_uniform_all_equal(x)); KEEP(intel_sub_group_shuffle_down(x, x, u));
}

void images(image2d_t plane, image2d_array_depth_t depths, image2d_msaa_t samples, image1d_buffer_t row,
            write_only image3d_t box, read_write image1d_array_t rows, sampler_t sampler, float2 at) {
  KEEP(read_imagef(plane, sampler, at)); KEEP(read_imageui(plane, CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP, (int2)1));
  KEEP(read_imagef(plane, sampler, at, 2.0f)); KEEP(read_imagei(plane, sampler, at, at, at));
  KEEP(read_imagef(depths, sampler, (int4)1)); KEEP(read_imagef(samples, (int2)1, 2)); KEEP(read_imageh(row, 1));
  write_imageui(box, (int4)1, (uint4)2); write_imagef(rows, (int2)1, (float4)2);
  KEEP(get_image_width(row)); KEEP(get_image_width(rows)); KEEP(get_image_array_size(rows));
  KEEP(get_image_channel_order(box)); KEEP(get_image_num_samples(samples)); KEEP(get_image_num_mip_levels(plane));
}

void queues(read_only pipe int in, write_only pipe float out, global int *g) {
  int packet;
  reserve_id_t ticket = sub_group_reserve_read_pipe(in, 2);
  KEEP(read_pipe(in, ticket, 1, &packet)); KEEP(is_valid_reserve_id(ticket)); KEEP(get_pipe_max_packets(out));
  commit_read_pipe(in, ticket);
  clk_event_t gate = create_user_event();
  const size_t sizes[2] = {1, 2};
  enqueue_marker(get_default_queue(), 1, &gate, &gate);
  enqueue_kernel(get_default_queue(), 0, ndrange_2D(sizes, sizes, sizes), 1, &gate, &gate, ^{ *g = 1; });
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(1, 2, 3), 1, &gate, &gate, ^(local void *room) { *g = 2; }, 4u);
  KEEP(get_kernel_work_group_size(^{ *g = 3; }));
  set_user_event_status(gate, 0); capture_event_profiling_info(gate, 1, g); release_event(gate);
}
