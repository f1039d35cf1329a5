typedef struct Node {
  global struct Node *next;
  int weights[3];
} Node;

enum Sign { NEGATIVE = -1, POSITIVE = 1 };

constant short bias[2] = {7, -7};

__attribute__((noinline)) int weigh(Node node, enum Sign sign) {
  return node.weights[1] * sign + bias[sign > 0];
}

__attribute__((reqd_work_group_size(8, 4, 1)))
kernel void total(global Node *list, read_only image2d_t unused, global int *out) {
  int sum = 0;
  for (; list; list = list->next)
    sum += weigh(*list, *out);
  *out = sum;
}
