// Virtual functions and pointers to functions, for a device and for a host.
#ifdef __HIP__
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global))
#else
#define DEVICE
#define KERNEL extern "C"
#endif
#define APART DEVICE __attribute__((noinline))

DEVICE void operator delete(void *) noexcept;
DEVICE void operator delete(void *, __SIZE_TYPE__) noexcept;

struct Shape {
  int side;
  DEVICE Shape(int side) : side(side) {}
  DEVICE virtual ~Shape() {}
  DEVICE virtual int area() const = 0;
  DEVICE virtual int corners() const { return 0; }
  // It has the type of the two that it calls, and yet is not recursive.
  DEVICE virtual int score() const { return area() * 10 + corners(); }
};

struct Named {
  DEVICE virtual int letter() const { return 7; }
};

struct Square : Named, Shape {
  DEVICE Square(int side) : Shape(side) {}
  DEVICE int area() const { return side * side; }
  DEVICE int corners() const { return 4; }
};

struct Disc : virtual Shape {
  DEVICE Disc(int radius) : Shape(radius) {}
  DEVICE int area() const { return 3 * side * side; }
};

APART int score(const Shape &shape) { return shape.score(); }
APART int letter(const Named &named) { return named.letter(); }
APART int ask(const Shape &shape, int (Shape::*question)() const) { return (shape.*question)(); }
APART void destroy(Shape &shape) { shape.~Shape(); }

DEVICE int twice(int x) { return 2 * x; }
DEVICE int negated(int x) { return -x; }
APART int apply(int (*step)(int), int x) { return step(x); }

KERNEL void test(int *out, int n) {
  Square square(n);
  Disc disc(n);
  Shape &shape = n % 2 ? (Shape &)square : (Shape &)disc;
  int (*step)(int) = n > 2 ? twice : negated;
  out[0] = score(shape);
  out[1] = letter(square);
  out[2] = ask(shape, n > 2 ? &Shape::area : &Shape::corners);
  out[3] = apply(step, n);
  out[4] = step == twice;
  destroy(square);
}
