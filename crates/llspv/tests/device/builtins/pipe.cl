kernel void produce(write_only pipe int channel) {
  int first = 7;
  write_pipe(channel, &first);
  reserve_id_t ticket = reserve_write_pipe(channel, 2);
  for (int i = 0; i < 2; i++) write_pipe(channel, ticket, 1 - i, &i);
  commit_write_pipe(channel, ticket);
}

kernel void test(global int *report, read_only pipe int channel) {
  int packet;
  CHECK(get_pipe_num_packets(channel) == 3 && read_pipe(channel, &packet) == 0 && packet == 7);
  reserve_id_t ticket = work_group_reserve_read_pipe(channel, 2);
  CHECK(is_valid_reserve_id(ticket) && read_pipe(channel, ticket, 0, &packet) == 0 && packet == 1);
  work_group_commit_read_pipe(channel, ticket);
  CHECK(read_pipe(channel, &packet) != 0);
}
