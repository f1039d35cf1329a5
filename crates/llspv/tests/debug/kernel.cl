#line 2 "/source/kernel.cl"
typedef struct {
    float4 position;
    uchar flags[2][3];
} Particle;

struct Node {
    global struct Node *next;
    int value;
};

enum Mode { Off, On = 5 };

constant int weights[4] = {1, 2, 3, 4};

static int scale(int value, int factor) {
    int product = value * factor;
    return product;
}

kernel void test(global int *out, global struct Node *nodes, int count) {
    local int shared[8];
    Particle particle;
    enum Mode mode = count > 2 ? On : Off;
    short8 wide = (short8)(count);
    uint total = 0;
    particle.flags[1][count % 3] = 7;
    for (int i = 0; i < count; i++) {
        int term = scale(nodes[i].value, weights[i & 3]);
        total += term;
    }
    shared[get_local_id(0)] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = (shared[0] ^ mode) + wide.s7 + particle.flags[1][count % 3];
}
