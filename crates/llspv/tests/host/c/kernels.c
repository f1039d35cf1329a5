typedef __SIZE_TYPE__ size_t;
typedef unsigned long long u64;

size_t get_global_id(unsigned axis);
size_t get_local_id(unsigned axis);
void barrier(unsigned fences);
int atomic_add(int *cell, int value);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
float frexpf(float, int *), fmodf(float, float);
double floor(double);
long lroundf(float);
extern struct File *stderr;
int fprintf(struct File *, const char *, ...);
_Noreturn void abort(void);

// Each of these is passed and returned in another way.
struct Rgb { unsigned char r, g, b; };
struct Point { float x, y, z; };
struct Span { const int *first; size_t count; };
struct Table { int entries[9]; };

__attribute__((noinline)) static struct Rgb reverse(struct Rgb c) { return (struct Rgb){c.b, c.g, c.r}; }
__attribute__((noinline)) static struct Point twice(struct Point p) { return (struct Point){2 * p.x, 2 * p.y, 2 * p.z}; }
__attribute__((noinline)) static struct Table bump(struct Table t, int at) { t.entries[at] += 1000; return t; }
__attribute__((noinline)) static int sum(struct Span s) { int total = 0; while (s.count--) total += *s.first++; return total; }

void conventions(int *out, const struct Table *table, _Bool flag, signed char small, unsigned short wide) {
  struct Table own = bump(*table, flag);
  struct Rgb color = reverse((struct Rgb){wide >> 8, small, flag});
  out[0] = sum((struct Span){own.entries, 3});
  out[1] = sum((struct Span){table->entries, 3});
  out[2] = color.r + 10 * color.g + 10000 * color.b;
  out[3] = twice((struct Point){1, small, wide}).y + wide;
}

static int negate(int x) { return -x; }
static int square(int x) { return x * x; }
static int (*const OPERATIONS[])(int) = {negate, square};

void library(int *out, const char *text, float x, u64 big) {
  int exponent;
  float fraction = frexpf(x, &exponent);
  out[0] = strlen(text);
  out[1] = memcmp(text, "abd", out[0] - 2) < 0;
  out[2] = exponent + 100 * lroundf(fraction * 8);
  out[3] = floor(fmodf(x, 4) * 10.0);
  out[4] = ((unsigned __int128)big << 64) / (big - 1) >> 63;
  out[5] = OPERATIONS[out[0] % 2](7);
}

__attribute__((noinline)) static int positive(int value) {
  if (value <= 0) {
    fprintf(stderr, "%d is not positive\n", value);
    abort();
  }
  return value;
}

void checks(int *values) {
  size_t id = get_global_id(0);
  values[id] = 10 * positive(values[id]) + 1;
}

static __attribute__((address_space(3))) int tile[4];

void groups(int *values, int *total) {
  size_t id = get_global_id(0), own = get_local_id(0);
  tile[own] = values[id];
  barrier(1);
  values[id] = tile[3 - own];
  atomic_add(total, values[id]);
}
