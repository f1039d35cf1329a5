// Each step appends a digit to `out[0]`, which shows the order in which they ran.
kernel void test(global int *out) {
  queue_t queue = get_default_queue();
  clk_event_t gate = create_user_event(), same = gate, other = create_user_event(), first;
  out[1] = (gate == same) + 2 * (gate != other) + 4 * is_valid_event(gate);
  set_user_event_status(other, CL_COMPLETE);
  release_event(other);
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &gate, &first, ^{ *out = *out * 10 + 2; });
  size_t offset[2] = {3, 5}, size[2] = {1, 1};
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(offset, size, size), 1, &first, NULL, ^(local void *room) {
    *(local int *)room = get_global_id(1) - get_global_id(0) + 1;
    *out = *out * 10 + *(local int *)room;
  }, 4u);
  out[2] = get_kernel_work_group_size(^{}) > 0;
  *out = 1;
  set_user_event_status(gate, CL_COMPLETE);
  release_event(gate);
  release_event(first);
}
